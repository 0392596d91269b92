package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"unique"

	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// revivalWidth is enough writes at once to share their syncs.
const revivalWidth = 128

// Revive replaces a run's job, whose message is lost. A run that has ended since, or is gone, needs none.
func (l *Ledger) Revive(ctx context.Context, id string) error {
	_, err := l.Change(ctx, id, func(r *pb.Run) error {
		if r.Job == nil {
			return ErrUnchanged
		}
		run.Revive(r, l.Now())
		return nil
	})
	if errors.Is(err, kv.ErrNotFound) {
		return nil
	}
	return err
}

// waiting is as little as ReviveAll needs of a run, since there may be millions.
type waiting struct {
	id    string
	lane  unique.Handle[bus.Lane]
	since int64
}

// ReviveAll gives a new job to each unfinished run that has none in JOBS, oldest first, and counts those runs.
func (l *Ledger) ReviveAll(ctx context.Context, b *bus.Bus, runs *index.Index) (int, error) {
	if err := runs.CatchUp(ctx); err != nil {
		return 0, err
	}
	// Runs are read before jobs, so that a run queued since this start is seen with its job.
	// If a job is missed all the same, replacing it is harmless.
	var jobless []waiting
	err := runs.Actives(ctx, func(page []index.Active) {
		for _, a := range page {
			lane := bus.Lane{Shop: a.Shop, Destination: a.Destination}
			jobless = append(jobless, waiting{a.ID, unique.Make(lane), a.JobSince.UnixNano()})
		}
	})
	if err != nil || len(jobless) == 0 {
		return 0, err
	}
	lanes, err := b.LaneStates(ctx)
	if err != nil {
		return 0, err
	}
	jobless = slices.DeleteFunc(jobless, func(w waiting) bool { return lanes[w.lane.Value()].Queued[w.id] })
	slices.SortFunc(jobless, func(a, b waiting) int { return cmp.Compare(a.since, b.since) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(revivalWidth)
	for _, w := range jobless {
		group.Go(func() error {
			if err := l.Revive(ctx, w.id); !errors.Is(err, kv.ErrUnreadable) {
				return err
			}
			return nil // one damaged record must not stop the others, and the watchdog reports it
		})
	}
	return len(jobless), group.Wait()
}
