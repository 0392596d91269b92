//go:build deploy

package deploy

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// patience bounds every wait. Only a failing test reaches it.
const patience = 3 * time.Minute

// checkout is the repository's root.
var checkout, _ = filepath.Abs("../..")

func TestMain(m *testing.M) { rig.Main(m) }

// A shell runs commands in one folder, with more variables than the test has.
type shell struct {
	dir   string
	env   []string
	stdin []byte
}

func (s shell) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...) // with no context, since some clean up after the test's has ended
	cmd.Dir, cmd.Stdin = s.dir, bytes.NewReader(s.stdin)
	cmd.Env = append(cmd.Environ(), s.env...)
	return cmd
}

// run returns the standard output of a command that must succeed.
func (s shell) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	var complaints bytes.Buffer
	cmd := s.command(name, args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	require.NoError(t, err, "%s %v\n%s\n%s", name, args, out, &complaints)
	return string(out)
}
