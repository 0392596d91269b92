//go:build chaos

package chaos

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// A disk's image is sparse, so only what is written takes room. A power cut copies it.
const (
	smallDisk = 256 << 20
	roomyDisk = 8 << 30
)

// A disk is an ext4 file system on a loop device.
type disk struct {
	t          *testing.T
	image, dir string
}

func newDisk(t *testing.T, dir string, size int64) disk {
	require.Zero(t, os.Geteuid(), "mounting a loop device needs root")
	d := disk{t, dir + ".img", dir}
	require.NoError(t, os.WriteFile(d.image, nil, 0o600))
	require.NoError(t, os.Truncate(d.image, size))
	require.NoError(t, os.Mkdir(dir, 0o700))
	d.run("mkfs.ext4", "-q", "-b", "4096", "-E", "lazy_itable_init=0,lazy_journal_init=0", d.image)
	d.mount()
	t.Cleanup(d.unmount)
	return d
}

// fill takes every free block, as another program would, until empty is called.
func (d disk) fill() (empty func()) {
	file, err := os.Create(filepath.Join(d.dir, "another-program"))
	require.NoError(d.t, err)
	defer file.Close()
	for taken, size := int64(0), int64(1<<30); size >= 4096; {
		if err := syscall.Fallocate(int(file.Fd()), 0, taken, size); err != nil {
			require.ErrorIs(d.t, err, syscall.ENOSPC)
			size /= 2
		} else {
			taken += size
		}
	}
	return func() { require.NoError(d.t, os.Remove(file.Name())) }
}

// flush puts on the device what the kernel holds in memory.
func (d disk) flush() { d.run("sync", "--file-system", d.dir) }

// losePower keeps only what has reached the device. What the kernel still holds in memory goes to the old image.
func (d disk) losePower() {
	copied := d.image + ".copy"
	for settled := false; !settled; { // a copy that is still true is of one moment, whatever the kernel was writing
		d.run("cp", d.image, copied)
		settled = exec.Command("cmp", "-s", d.image, copied).Run() == nil
	}
	d.unmount()
	require.NoError(d.t, os.Rename(copied, d.image))
	d.mount()
}

// mount turns the journal's timer down, so that only a sync makes anything last. unmount frees the device.
func (d disk) mount()   { d.run("mount", "-o", "loop,commit=600", d.image, d.dir) }
func (d disk) unmount() { d.run("umount", d.dir) }

func (d disk) run(command string, args ...string) { mustRun(d.t, exec.Command(command, args...)) }

func mustRun(t *testing.T, cmd *exec.Cmd) {
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s: %s", cmd, out)
}
