package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// checkOutsideEvery is also how much an outside server may lose unnoticed.
const checkOutsideEvery = 5 * time.Second

// followsOutside is false for a receiver alone, which has no right to record a loss and need not wait for one.
func (p *process) followsOutside() bool {
	return !p.bus.Embedded() && slices.ContainsFunc(Services, func(name string) bool { return name != "receiver" && p.runs(name) })
}

// checkOutside records what an outside server has lost since this process last looked. It reports whether the
// services may not go on: that loss, or one that another process found, needs a recovery and a new index.
func (p *process) checkOutside(ctx context.Context) (lost bool, _ error) {
	p.checkingOutside.Lock()
	defer p.checkingOutside.Unlock()
	dataDir := p.live.Get().Server.DataDir
	known := bus.LoadSequences(dataDir)
	now, loss, err := p.bus.CompareSequences(ctx, known)
	if err == nil && loss != nil {
		err = p.recordUnlessRestored(ctx, loss, known.At)
	}
	if err != nil {
		return false, err
	}
	losses, err := p.bus.Losses(ctx)
	if err != nil {
		return false, err
	}
	if lost = loss != nil || len(losses) > 0 && !losses[len(losses)-1].Recovered; lost {
		if err := index.Remove(dataDir); err != nil {
			return lost, err
		}
	}
	if err := now.Save(dataDir); err != nil {
		p.outsideLog.Warn().Err(err).Msg("cannot note how far the streams have got, so a loss on the NATS server may go unnoticed")
	}
	return lost, nil
}

// recordUnlessRestored passes over the streams that `motlan restore` has set back, since that has made its own doubts.
func (p *process) recordUnlessRestored(ctx context.Context, loss *pb.Loss, since time.Time) error {
	runs, err := ledger.Open(ctx, p.bus, p.live)
	if err != nil {
		return err
	}
	last, err := runs.LastRestore(ctx)
	if err != nil || last != nil && !last.Damaged && last.Until.AsTime().After(since) {
		return err
	}
	return p.bus.RecordSetback(ctx, loss, since)
}

// checkOutsideAtStart comes before the recovery, which then deals with what it has found.
func (p *process) checkOutsideAtStart(ctx context.Context) error {
	if !p.followsOutside() {
		return nil
	}
	return bus.RetryTransient(ctx, p.Log, func() error {
		_, err := p.checkOutside(ctx)
		return err
	})
}

var errSetBack = phrase.New("loss.set_back")

// restartIfLost returns an error unless the services may go on.
func (p *process) restartIfLost(ctx context.Context) error {
	lost, err := p.checkOutside(ctx)
	if !lost {
		return err
	}
	p.bus.RequestRestart(errSetBack)
	return errSetBack
}

// checkAfterReconnect runs while work is held. The server that has come back may hold old jobs, and runs that do not
// know of their writes.
func (p *process) checkAfterReconnect(ctx context.Context) error {
	if !p.followsOutside() {
		return nil
	}
	if suspect, err := p.bus.MayBeSetBack(ctx, bus.LoadSequences(p.live.Get().Server.DataDir)); err != nil || !suspect {
		return cmp.Or(err, context.Cause(p.bus.Working()))
	}
	return p.restartIfLost(ctx)
}

// watchOutside looks once more at the stop, so that a next start knows of all but the last writes.
func (p *process) watchOutside(ctx context.Context) error {
	for retry.Sleep(ctx, checkOutsideEvery) {
		_ = p.restartIfLost(ctx) // the `bus` alert tells of a server that does not answer
	}
	if p.bus.Working().Err() == nil {
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, _ = p.checkOutside(last) // the next start looks again
	}
	return nil
}
