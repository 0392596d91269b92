// Package gatestore reads and stores the destinations' gates.
package gatestore

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Store holds every destination's gate.
type Store struct {
	// Table holds each gate under its destination's ID.
	Table kv.Table[*pb.Gate]
	// Now is the installation's clock.
	Now func() time.Time
}

// New returns the gates that are kept in a bucket.
func New(bucket kv.Store, now func() time.Time) *Store {
	return &Store{kv.Table[*pb.Gate]{Store: bucket}, now}
}

// Open returns the installation's gates.
func Open(ctx context.Context, b *bus.Bus) (*Store, error) {
	bucket, err := b.Store(ctx, bus.Gates)
	return New(bucket, b.Now), err
}

// Read returns a destination's current gate.
func (s *Store) Read(ctx context.Context, to *config.Destination) (gate.Gate, error) {
	record, _, err := s.Get(ctx, to.ID)
	return gate.Gate{Gate: record, To: to}, err
}

// Get returns a gate's record and its revision. A gate that was never used is open, and has revision 0.
func (s *Store) Get(ctx context.Context, id string) (*pb.Gate, uint64, error) {
	record, revision, err := s.Table.Get(ctx, id)
	return record, revision, kv.IgnoreNotFound(err)
}

// Pause stops all calls to a destination until Resume.
func (s *Store) Pause(ctx context.Context, to *config.Destination, by, note string) error {
	return s.change(ctx, to, func(g gate.Gate, now time.Time) bool { return g.Pause(by, note, now) })
}

// Resume ends a pause.
func (s *Store) Resume(ctx context.Context, to *config.Destination) error {
	return s.change(ctx, to, gate.Gate.Resume)
}

// ProbeNow lets a shop's breaker probe without waiting for the end of its cooldown.
func (s *Store) ProbeNow(ctx context.Context, to *config.Destination, shop string) error {
	return s.change(ctx, to, func(g gate.Gate, now time.Time) bool { return g.For(shop).ProbeNow(now) })
}

// InheritPause pauses a renamed destination if the gate under its old ID is paused, and reports whether it did.
// The old gate stays paused, for processes that still have the old config.
func (s *Store) InheritPause(ctx context.Context, to *config.Destination, oldID string) (paused bool, _ error) {
	old, err := s.Read(ctx, &config.Destination{ID: oldID})
	if err != nil || !old.IsPaused() {
		return false, err
	}
	err = s.change(ctx, to, func(g gate.Gate, now time.Time) bool {
		paused = g.InheritPause(old, now)
		return paused
	})
	return paused, err
}

func (s *Store) change(ctx context.Context, to *config.Destination, edit func(gate.Gate, time.Time) bool) error {
	_, _, err := s.Table.Change(ctx, to.ID, func(record *pb.Gate) bool { return edit(gate.Gate{Gate: record, To: to}, s.Now()) })
	return err
}
