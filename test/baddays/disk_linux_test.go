package baddays_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// inNamespace is set for a test that runs in a mount namespace of its own.
const inNamespace = "MOTLAN_TEST_NAMESPACE"

// mayMount reports whether the test may mount a file system. If not, it has run the test again in a user namespace,
// where it may, and the caller returns. Whatever is mounted there goes with the namespace.
func mayMount(t *testing.T) bool {
	t.Helper()
	if os.Getenv(inNamespace) != "" {
		return true
	}
	t.Parallel()
	unshare := func(args ...string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "unshare", append([]string{"--user", "--map-root-user", "--mount"}, args...)...)
	}
	if out, err := unshare("mount", "-t", "tmpfs", "tmpfs", t.TempDir()).CombinedOutput(); err != nil {
		t.Skipf("this system lets no user mount a tmpfs in a namespace: %v: %s", err, out)
	}
	test := unshare(slices.Concat(os.Args[:1], flagsOfThisPackage(), []string{"-test.v", "-test.run=^" + t.Name() + "$"})...)
	test.Env = append(os.Environ(), inNamespace+"=1")
	out, err := test.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS: "+t.Name())
	t.Logf("%s", out)
	return false
}

func flagsOfThisPackage() (flags []string) {
	flag.Visit(func(f *flag.Flag) {
		if !strings.HasPrefix(f.Name, "test.") {
			flags = append(flags, "-"+f.Name+"="+f.Value.String())
		}
	})
	return flags
}

// A disk is a small file system that holds a site's data_dir.
type disk struct {
	t   *testing.T
	dir string
}

// smallDisk needs mayMount.
func smallDisk(t *testing.T, site *rig.Site, size int) disk {
	t.Helper()
	d := disk{t, filepath.Join(site.Dir, "data")}
	require.NoError(t, os.Mkdir(d.dir, 0o700))
	require.NoError(t, syscall.Mount("tmpfs", d.dir, "tmpfs", 0, fmt.Sprint("mode=700,size=", size)))
	t.Cleanup(func() { require.NoError(t, syscall.Unmount(d.dir, syscall.MNT_DETACH)) })
	return d
}

func (d disk) resize(size int) {
	require.NoError(d.t, syscall.Mount("", d.dir, "", syscall.MS_REMOUNT, fmt.Sprint("size=", size)))
}

func (d disk) free() int {
	var stat syscall.Statfs_t
	require.NoError(d.t, syscall.Statfs(d.dir, &stat))
	return int(stat.Bavail) * int(stat.Bsize)
}

// take uses up some bytes for good.
func (d disk) take(bytes int) {
	file, err := os.Create(filepath.Join(d.dir, "other-files"))
	require.NoError(d.t, err)
	defer file.Close()
	require.NoError(d.t, syscall.Fallocate(int(file.Fd()), 0, 0, int64(bytes)))
}

// fill takes every free byte, as another program would, until empty is called.
func (d disk) fill() (empty func()) {
	file, err := os.Create(filepath.Join(d.dir, "another-program"))
	require.NoError(d.t, err)
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
	require.ErrorIs(d.t, err, syscall.ENOSPC)
	return func() { require.NoError(d.t, os.Remove(file.Name())) }
}
