package display

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAShellReadsBackWhatWasAssigned(t *testing.T) {
	for _, value := range []string{"nats://a:it's $HOME `id` \"\\\n@host", "/Tài liệu/ca.pem", ""} {
		script := "X=stale\n" + Assign("X", value) + "\nprintf %s \"$X\""
		out, err := exec.Command("sh", "-c", script).Output()
		require.NoError(t, err)
		require.Equal(t, value, string(out))
	}
}
