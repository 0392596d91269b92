package baddays_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// requireOwnerKept makes a folder that is another user's, and requires all that fill puts there to be that user's too.
// Only root can do so. For anyone else it just calls fill.
func requireOwnerKept(t *testing.T, dir string, fill func()) {
	const service = 4321
	require.NoError(t, os.Mkdir(dir, 0o700))
	if err := os.Chown(dir, service, service); err != nil {
		t.Log("the files' owner is not checked:", err)
		fill()
		return
	}
	fill()
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		require.EqualValues(t, service, info.Sys().(*syscall.Stat_t).Uid, path)
		return nil
	}))
}
