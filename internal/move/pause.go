package move

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// lookEvery is how often a backup looks whether the calls in flight have ended, and maxCallWait for how long.
	lookEvery   = 100 * time.Millisecond
	maxCallWait = 10 * time.Minute
)

// gates holds the records of an installation's GATES, by key.
type gates map[string]*pb.Gate

func readGates(ctx context.Context, c *config.Config, shop *config.Shop, b *bus.Bus) (gates, error) {
	store, err := gatestore.Open(ctx, b)
	if err != nil {
		return nil, err
	}
	found := gates{}
	for _, to := range c.DestinationsOf(shop) {
		if found[to.ID], _, err = store.Get(ctx, to.ID); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// unpaused names a destination of the shop that has not been paused from a time on, or returns "".
func (all gates) unpaused(c *config.Config, shop *config.Shop, since time.Time) string {
	for _, to := range c.DestinationsOf(shop) {
		paused := func(r gate.Reason) bool { return r.Kind == gate.Paused && !r.Since.After(since) }
		if g := all[to.ID]; g == nil || !slices.ContainsFunc(gate.Gate{Gate: g, To: to, Shop: shop.ID()}.Shut(since), paused) {
			return to.Name
		}
	}
	return ""
}

// busy reports whether a writer may begin or have a call to one of the shop's own destinations. A channel's leases
// may be any shop's.
func (all gates) busy(shop *config.Shop, now time.Time) bool {
	inUse := func(l *pb.Lease) bool { return l.Slots > 0 && l.Until.AsTime().After(now) }
	for id, g := range all {
		if config.OwnerOf(id) == shop.ID() && slices.ContainsFunc(g.Leases, inUse) {
			return true
		}
	}
	return false
}

// awaitCalls reports whether the shop is paused, and then returns once its calls have ended.
func awaitCalls(ctx context.Context, c *config.Config, shop *config.Shop, b *bus.Bus) (paused bool, _ error) {
	found, err := b.FindStreams(ctx)
	if err != nil || found[bus.Gates.Stream()] == nil || found[bus.Restoring] != nil || b.HasPendingLoss() {
		return false, err // the backup says what is wrong, and nothing is stored in such a store
	}
	b.MeasureSkew(ctx)
	for deadline := time.Now().Add(maxCallWait); time.Now().Before(deadline); retry.Sleep(ctx, lookEvery) {
		all, err := readGates(ctx, c, shop, b)
		if err != nil || all.unpaused(c, shop, b.Now()) != "" {
			return false, err
		}
		if !all.busy(shop, b.Now()) {
			return true, nil
		}
	}
	return false, errors.New("the shop is paused, but a writer still has a call in flight; back up when it has ended")
}

// wasPaused reports whether the old installation could write nothing for the shop once the backup had begun.
// A pause alone does not show that: without the mark that the shop has left, anyone may have resumed it since.
func (m *mover) wasPaused() (bool, error) {
	if left := m.past.moves.Left[m.shop.ID()]; left == nil || left.AsTime().After(m.archive.TakenAt()) {
		return false, nil
	}
	saved := gates{}
	for entry, err := range m.entries(bus.Gates) {
		if saved[entry.Key] = new(pb.Gate); err == nil {
			err = kv.Unmarshal(entry.Value, saved[entry.Key])
		}
		if err != nil {
			return false, err
		}
	}
	return saved.unpaused(m.config, m.shop, m.archive.TakenAt()) == "" && !saved.busy(m.shop, m.archive.TakenAt()), nil
}

// requirePause refuses a shop that is not paused here. One that a stopped installation has never served cannot have
// been, so it is paused now.
func (m *mover) requirePause(ctx context.Context, neverServed bool) error {
	here, err := readGates(ctx, m.config, m.shop, m.bus)
	if err != nil {
		return err
	}
	if name := here.unpaused(m.config, m.shop, m.bus.Now()); name != "" && (!m.bus.Embedded() || !neverServed) {
		return fmt.Errorf("%s can write to %s here, and might write an order again; run `motlan pause %[1]s --moving in` while this installation serves",
			m.shop.Slug, name)
	}
	return pauseWhole(ctx, m.config, m.shop, m.bus, "motlan restore", "moved from another installation")
}

// pauseWhole makes a pause outlast the resuming of a channel, and cover the destinations that a reload adds.
func pauseWhole(ctx context.Context, c *config.Config, shop *config.Shop, b *bus.Bus, by, note string) error {
	store, err := gatestore.Open(ctx, b)
	if err != nil {
		return err
	}
	return store.PauseShop(ctx, c, shop, by, note)
}

// markLeft keeps a paused shop from going on here, since the backup may be restored elsewhere at any time.
func markLeft(ctx context.Context, c *config.Config, shop *config.Shop, b *bus.Bus) error {
	runs, err := ledger.Open(ctx, b, config.NewLive(c))
	if err == nil {
		err = pauseWhole(ctx, c, shop, b, "motlan backup", "moved to another installation")
	}
	if err != nil {
		return err
	}
	return runs.MarkLeft(ctx, shop.ID())
}
