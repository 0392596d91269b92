// Package rig runs the built motlan binary as users do, between the stand-ins of internal/cli/standin.
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
//	site := rig.New(t, rig.Shop)
//	site.Serve()
//	site.Send(standin.NewOrder(1).Created())
//	site.AwaitState("1", "done")
package rig

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// binaryVariable names a binary to test in place of a fresh build.
const binaryVariable = "MOTLAN_BINARY"

// parallel is how many tests run at once unless -parallel says otherwise. They mostly wait.
const parallel = "6"

// Binary is the path of the binary under test.
func Binary() string { return os.Getenv(binaryVariable) }

// Build compiles a program of the workspace, with these flags of `go build`, and returns its path.
func Build(tb testing.TB, pkg, name string, flags ...string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	out, err := exec.Command("go", slices.Concat([]string{"build", "-o", path}, flags, []string{pkg})...).CombinedOutput()
	require.NoError(tb, err, "%s", out)
	return path
}

// Main builds the binary once, and runs the package's tests.
func Main(m *testing.M) {
	if err := buildAndRun(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	if err := flag.Set("test.parallel", parallel); err != nil {
		return err
	}
	if Binary() == "" {
		dir, err := os.MkdirTemp("", "motlan-binary-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		path := filepath.Join(dir, "motlan")
		build := exec.Command("go", "build", "-o", path, "github.com/motlan/motlan/cmd/motlan")
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build motlan: %w\n%s", err, out)
		}
		if err := os.Setenv(binaryVariable, path); err != nil {
			return err
		}
	}
	m.Run() // the testing package exits with its result once TestMain returns
	return nil
}
