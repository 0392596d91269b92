package recovery

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// markingWidth is enough writes at once to share their syncs.
const markingWidth = 128

// doubtRuns puts in doubt whatever the ledger may have forgotten, and has the events admitted again.
// Either damage may be nil.
func (o Options) doubtRuns(ctx context.Context, toRuns, toMeta *pb.Damage) error {
	if toRuns == nil && toMeta == nil {
		return nil
	}
	runs, err := ledger.Open(ctx, o.Bus, o.Config)
	if err != nil {
		return err
	}
	historyKeys, err := runs.HistoryKeys(ctx)
	if err != nil {
		return err
	}
	historyLost := slices.ContainsFunc(historyKeys, func(key string) bool { return mayHaveLost(toMeta, bus.Meta, key) })
	if toRuns == nil && !historyLost {
		return nil
	}
	unfinished, broken, err := o.readRuns(ctx, runs)
	if err != nil {
		return err
	}
	var lost []uint64 // nil if any run may be
	if !historyLost && toRuns.Exact {
		lost = append([]uint64{}, toRuns.Keys...)
		for id := range broken {
			lost = append(lost, ledger.Fingerprint(id))
		}
		if slices.Sort(lost); len(lost) == 0 && toRuns.Records == 0 {
			return nil // the damage was to revisions that had been replaced
		}
	}
	loss, err := o.saveLoss(ctx, runs, lost)
	if err != nil {
		return err
	}
	for id, revision := range broken { // its event opens it again
		if err := o.Bus.DeleteRevision(ctx, bus.Runs, run.LedgerKey(id), revision); err != nil {
			return err
		}
	}
	if err := markRuns(ctx, runs, unfinished, loss); err != nil {
		return err
	}
	// A ledger remembers for a while that there is no loss, and would then open runs that are not in doubt.
	if runs, err = ledger.Open(ctx, o.Bus, o.Config); err != nil {
		return err
	}
	if err := o.ReadmitRests(ctx, o.Config, o.Bus, runs); err != nil {
		return err
	}
	return o.Bus.ClassifyAgain(ctx)
}

// readRuns lists the unfinished runs, and apart from them those that lack a part, with their revisions.
func (o Options) readRuns(ctx context.Context, runs *ledger.Ledger) (unfinished []string, broken map[string]uint64, _ error) {
	broken = map[string]uint64{}
	err := o.Bus.Walk(ctx, bus.Runs.Stream(), func(m *jetstream.RawStreamMsg) error {
		var stored pb.Run
		if kv.Unmarshal(m.Data, &stored) != nil || run.Finished(&stored) || stored.State == run.Held || stored.Id == "" {
			return nil
		}
		if stored.Parts != nil {
			if _, err := runs.Get(ctx, stored.Id); errors.Is(err, kv.ErrUnreadable) {
				broken[stored.Id] = m.Sequence
				return nil
			}
		}
		unfinished = append(unfinished, stored.Id)
		return nil
	})
	return unfinished, broken, err
}

// saveLoss returns the loss together with any that was not finished with.
func (o Options) saveLoss(ctx context.Context, runs *ledger.Ledger, lost []uint64) (*pb.Restore, error) {
	classified, err := o.Bus.Classified(ctx)
	if err != nil {
		return nil, err
	}
	events, err := o.Bus.JS.Stream(ctx, bus.Events)
	if err != nil {
		return nil, err
	}
	if err := runs.SaveRestore(ctx, run.NewLoss(o.Bus.Now(), events.CachedInfo().State.LastSeq, classified, lost)); err != nil {
		return nil, err
	}
	return runs.LastRestore(ctx)
}

func markRuns(ctx context.Context, runs *ledger.Ledger, ids []string, loss *pb.Restore) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(markingWidth)
	for _, id := range ids {
		if ledger.Spares(loss, id) {
			continue
		}
		group.Go(func() error {
			_, err := runs.MarkRestored(ctx, id, loss)
			return kv.IgnoreNotFound(err)
		})
	}
	return group.Wait()
}
