//go:build chaos

package chaos

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const diskSize = 256 << 20

// A disk is an ext4 file system on a loop device.
type disk struct {
	t          *testing.T
	image, dir string
}

func newDisk(t *testing.T, dir string) disk {
	require.Zero(t, os.Geteuid(), "mounting a loop device needs root")
	d := disk{t, filepath.Join(t.TempDir(), "disk"), dir}
	require.NoError(t, os.WriteFile(d.image, nil, 0o600))
	require.NoError(t, os.Truncate(d.image, diskSize))
	require.NoError(t, os.Mkdir(dir, 0o700))
	d.run("mkfs.ext4", "-q", "-b", "4096", "-E", "lazy_itable_init=0,lazy_journal_init=0", d.image)
	d.mount()
	t.Cleanup(d.unmount)
	return d
}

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

func (d disk) run(command string, args ...string) {
	out, err := exec.Command(command, args...).CombinedOutput()
	require.NoError(d.t, err, "%s: %s", command, out)
}
