package rig

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
)

// A Site is one installation with its stand-ins. All of it ends with the test.
type Site struct {
	// Dir holds motlan.yaml, the data and the logs. Commands run in it.
	Dir       string
	Warehouse *standin.Warehouse
	Channel   *standin.Channel
	// Env is the processes' environment. It starts with WAREHOUSE, CHANNEL, SECRET and ADMIN_TOKEN.
	Env []string
	// Binary, if set, is run in place of the one under test.
	Binary string
	// Timeout bounds every wait. It is long, since only a failing test reaches it.
	Timeout time.Duration

	tb      testing.TB
	layers  []string
	natsURL string // of an outside server

	mu        sync.Mutex
	processes []*Process
}

// New returns a site on the embedded server, with its config merged from layers of YAML. Nothing runs yet.
func New(tb testing.TB, layers ...string) *Site {
	tb.Helper()
	channel, err := standin.OpenChannel(standin.FreePort)
	require.NoError(tb, err)
	tb.Cleanup(channel.Close)
	s := &Site{
		Dir: tb.TempDir(), Channel: channel, Timeout: 90 * time.Second, tb: tb, layers: layers,
		Env: []string{"CHANNEL=" + channel.URL, "SECRET=" + Secret, "ADMIN_TOKEN=" + AdminToken},
	}
	s.Warehouse = s.AddWarehouse("WAREHOUSE")
	s.Configure()
	return s
}

// AddWarehouse starts a warehouse whose URL the config can read from this variable.
func (s *Site) AddWarehouse(variable string) *standin.Warehouse {
	s.tb.Helper()
	warehouse, err := standin.OpenWarehouse(standin.FreePort, nil)
	require.NoError(s.tb, err)
	s.tb.Cleanup(warehouse.Close)
	s.Env = append(s.Env, variable+"="+warehouse.URL)
	return warehouse
}

// Motlan runs a command to its end, and returns all that it printed. It talks to the newest console.
func (s *Site) Motlan(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(s.tb.Context(), s.Timeout)
	defer cancel()
	cmd := s.command(ctx, args...)
	cmd.Env = append(cmd.Env, "RIG_ADMIN="+s.admin())
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// MustRun is Motlan for a command that must succeed.
func (s *Site) MustRun(args ...string) string {
	s.tb.Helper()
	out, err := s.Motlan(args...)
	require.NoError(s.tb, err, out)
	return out
}

// LoseData deletes the data folder.
func (s *Site) LoseData() {
	s.tb.Helper()
	require.NoError(s.tb, os.RemoveAll(filepath.Join(s.Dir, "data")))
}

func (s *Site) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cmp.Or(s.Binary, Binary()), args...)
	cmd.Dir = s.Dir
	cmd.Env = append(cmd.Environ(), s.Env...)
	return cmd
}

// Await waits for a condition, and fails the test if it does not come.
func (s *Site) Await(what string, holds func() bool) {
	s.tb.Helper()
	Await(s.tb, s.Timeout, what, holds)
}

// Await is Site.Await for a test that has no site.
func Await(tb testing.TB, timeout time.Duration, what string, holds func() bool) {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), timeout)
	defer cancel()
	require.True(tb, sandbox.Until(ctx, holds), "gave up waiting for %s", what)
}
