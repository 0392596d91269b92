package classifier

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// maxParallelRecords is how many records of one event are admitted at once.
	maxParallelRecords = 16
	// maxFailures is how often something may fail while NATS is up.
	maxFailures = 3
)

// admitAll returns a finding for each entry, and ends every position.
func (c *classifier) admitAll(ctx context.Context, l intake.Ledger, entries []run.Arrival, positions []position) ([]*pb.Finding, error) {
	findings := make([]*pb.Finding, len(entries))
	inOrder := func(i int) error {
		positions[i].wait()
		defer positions[i].end()
		write, err := c.writes.Acquire(ctx, entries[i].Shop, 1)
		if err != nil {
			return err
		}
		defer write.Release()
		findings[i], err = c.admit(ctx, l, entries[i])
		if err != nil && ctx.Err() == nil {
			findings[i], err = c.admit(ctx, l, deadLetter(entries[i], err))
		}
		return err
	}
	if len(entries) == 1 { // the usual case, which saves growing a new goroutine's stack
		return findings, inOrder(0)
	}
	var group errgroup.Group
	group.SetLimit(maxParallelRecords)
	for i := range entries {
		group.Go(func() error { return inOrder(i) })
	}
	return findings, group.Wait()
}

func (c *classifier) admit(ctx context.Context, l intake.Ledger, a run.Arrival) (finding *pb.Finding, err error) {
	ctx, admitted := context.WithCancel(ctx) // as ledger.Direct asks
	defer admitted()
	err = c.store(ctx, func() (err error) {
		finding, err = intake.Admit(ctx, l, a)
		return err
	})
	if err != nil {
		return nil, err
	}
	c.progress() // under a flood of large batches, no event may end for a minute
	c.Log.Debug().Str("shop", a.Shop).Str("flow", a.Flow).Str("event", a.Input.EventId).Str("run", finding.Run).
		Str("effect", finding.Effect.Name()).Msg("classified")
	return finding, nil
}

// deadLetter turns a record that the ledger fails to store under its own key into a keyless dead letter.
func deadLetter(a run.Arrival, cause error) run.Arrival {
	const maxKept = 64 << 10 // its size may be the cause
	if a.Input.Record = a.Record(); len(a.Input.Record) > maxKept {
		a.Input.Record = ""
	}
	a.Key, a.Unwanted, a.Cancels, a.Callback = flow.EventKey(a.Input), phrase.Phrase{}, false, nil
	a.Refusal = &run.Refusal{Class: run.ClassExhausted, Reason: phrase.New("run.not_stored").Because(cause)}
	return a
}

// store is persist for a write, which first waits for room on the disk.
func (c *classifier) store(ctx context.Context, write func() error) error {
	if err := c.Bus.AwaitRoom(ctx, bus.ForNewRuns); err != nil {
		return err
	}
	return c.persist(ctx, write)
}

// persist repeats do for as long as NATS is unreachable or full, and a few times after any other failure.
func (c *classifier) persist(ctx context.Context, do func() error) error {
	for failures := 0; ctx.Err() == nil; retry.Sleep(ctx, retryTime) {
		err := do()
		if bus.Unavailable(err) {
			c.outage.Warn().Err(err).Msg("cannot use the store; events wait")
		} else if failures++; err == nil || failures == maxFailures {
			return err
		}
	}
	return ctx.Err()
}
