package rig

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Shared is a site that the first test to ask for it builds, and that lasts until Close.
type Shared struct {
	// Build must use the TB that it is given.
	Build func(testing.TB) *Site

	once  sync.Once
	site  *Site
	owner owner
}

// For returns the site, with its failures going to t. Such a test must not start or stop its processes.
func (s *Shared) For(t testing.TB) *Site {
	t.Helper()
	t.Cleanup(func() { s.owner.failed.CompareAndSwap(false, t.Failed()) })
	s.once.Do(func() {
		s.owner.TB = t
		s.site = s.Build(&s.owner)
	})
	require.NotNil(t, s.site, "the shared site could not be built; see the first test that failed")
	built := s.site
	return &Site{
		Dir: built.Dir, Warehouse: built.Warehouse, Channel: built.Channel, Env: built.Env, Timeout: built.Timeout,
		tb: t, layers: built.layers, natsURL: built.natsURL, processes: built.processes,
	}
}

// Close ends the site, if it was built. Call it after Main. It exits if a process crashed.
func (s *Shared) Close() {
	s.owner.closing = true
	for _, cleanUp := range slices.Backward(s.owner.cleanUps) {
		cleanUp()
	}
	if s.owner.crashed {
		os.Exit(1)
	}
}

// An owner is the test that builds a shared site, except that what it starts does not end with it.
type owner struct {
	testing.TB
	cleanUps         []func()
	closing, crashed bool
	// failed says that a test which used the site did.
	failed atomic.Bool
}

func (o *owner) Cleanup(f func())         { o.cleanUps = append(o.cleanUps, f) }
func (o *owner) Context() context.Context { return context.Background() }
func (o *owner) Failed() bool             { return o.failed.Load() }

// Logf is only for the log of a process, which is shown after the tests have ended.
func (o *owner) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (o *owner) TempDir() string {
	dir, err := os.MkdirTemp("", "motlan-site-")
	require.NoError(o, err)
	o.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func (o *owner) Errorf(format string, args ...any) {
	if !o.closing {
		o.TB.Errorf(format, args...)
		return
	}
	o.crashed = true
	o.Logf(format, args...)
}
