package gate

import (
	"context"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Board holds every destination's gate.
type Board struct {
	gates kv.Table[*pb.Gate]
	now   func() time.Time
}

// NewBoard returns the board kept in a store, on the installation's clock.
func NewBoard(store kv.Store, now func() time.Time) *Board {
	return &Board{kv.Table[*pb.Gate]{Store: store}, now}
}

// Read returns a destination's gate as it stands.
func (b *Board) Read(ctx context.Context, to *config.Destination) (Gate, error) {
	record, _, err := b.read(ctx, to)
	return Gate{record, to}, err
}

func (b *Board) read(ctx context.Context, to *config.Destination) (*pb.Gate, uint64, error) {
	record, revision, err := b.gates.Get(ctx, to.ID)
	if errors.Is(err, kv.ErrNotFound) {
		err = nil // never used, so open
	}
	return record, revision, err
}

// Pause stops all calls to a destination until Resume.
func (b *Board) Pause(ctx context.Context, to *config.Destination, by, note string) error {
	return b.change(ctx, to, func(g Gate, now time.Time) bool { return g.Pause(by, note, now) })
}

// Resume ends a pause.
func (b *Board) Resume(ctx context.Context, to *config.Destination) error {
	return b.change(ctx, to, Gate.Resume)
}

// Hurry lets the breaker probe now.
func (b *Board) Hurry(ctx context.Context, to *config.Destination) error {
	return b.change(ctx, to, Gate.Hurry)
}

func (b *Board) change(ctx context.Context, to *config.Destination, edit func(Gate, time.Time) bool) error {
	_, _, err := b.gates.Change(ctx, to.ID, func(record *pb.Gate) bool { return edit(Gate{record, to}, b.now()) })
	return err
}
