package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// checkTimeout is how long one list may take. It is shorter than the time that a writer waits for the check.
	checkTimeout = 30 * time.Minute
	// checkConcurrency is how many lists are read at once.
	checkConcurrency = 32
	// undatedMargin is how long before its run an order may have been created, if its record does not say.
	undatedMargin = 3 * 24 * time.Hour
)

// A RestoreCheck looks up the runs that came out of a backup in their platforms' lists, since the webhook that
// cancelled an order may have gone to the old installation. Several checks may run at once.
type RestoreCheck struct {
	*Reconciler
	// read holds each run that has been read, by id: nil if it needs no check.
	read map[string]*restoredRun
}

// A restoredRun is what the check keeps of an unchecked run.
type restoredRun struct {
	group
	// listedFrom is a time at or before which its order was created.
	listedFrom time.Time
	key        string
	// dated says that its record has the time at which its order was created.
	dated bool
}

// A group is the runs that one reading of a list checks. Dead and sleeping runs have a group of their own, since
// they may be so old that their list is long.
type group struct {
	shop, flow string
	jobless    bool
	// lost runs are from damage to the ledger, and not from a backup.
	lost bool
}

// NewRestoreCheck returns a check that has read nothing yet.
func (r *Reconciler) NewRestoreCheck() *RestoreCheck {
	return &RestoreCheck{r, map[string]*restoredRun{}}
}

// Pass checks the runs that can be checked now, and reports whether none is left or still to come.
func (c *RestoreCheck) Pass(ctx context.Context, cfg *config.Config) (done bool, err error) {
	restore, err := c.Ledger.LastRestore(ctx)
	if err != nil || restore == nil || restore.RunsChecked {
		return true, err
	}
	allOpened, err := c.Bus.ClassifiedThrough(ctx, restore.EventSequence)
	if err != nil {
		return false, err
	}
	groups, err := c.unchecked(ctx, cfg)
	if err != nil {
		return false, err
	}
	var checks errgroup.Group
	checks.SetLimit(checkConcurrency)
	var checked []string
	done = allOpened
	for g, ids := range groups {
		f, known := flow.Find(cfg, g.shop, g.flow)
		if g.lost && (!allOpened || known && !c.targetIsReady(ctx, f, restore)) || !g.lost && known && c.listIsPaused(ctx, f) {
			done = false
			continue
		}
		checked = append(checked, ids...)
		checks.Go(func() error {
			switch {
			case g.lost && known:
				return c.checkLost(ctx, f, ids, restore)
			case g.lost:
				return c.release(ctx, ids, func(string) *pb.Listing { return nil })
			case !known || !f.HasOrderList():
				return c.fail(ctx, ids, phrase.New("restore.no_list"))
			}
			return c.check(ctx, f, ids)
		})
	}
	if err := checks.Wait(); err != nil {
		clear(c.read)
		return false, err
	}
	for _, id := range checked {
		c.read[id] = nil
	}
	if !done {
		return false, nil
	}
	return true, c.Ledger.MarkRunsChecked(ctx)
}

func (c *RestoreCheck) unchecked(ctx context.Context, cfg *config.Config) (map[group][]string, error) {
	if err := c.Index.CatchUp(ctx); err != nil {
		return nil, err
	}
	ids, err := c.Index.Unfinished(ctx)
	groups := map[group][]string{}
	for _, id := range ids {
		if _, known := c.read[id]; !known {
			e, err := c.Ledger.Get(ctx, id)
			if err != nil && !errors.Is(err, kv.ErrNotFound) && !errors.Is(err, kv.ErrUnreadable) {
				return nil, err
			}
			if c.read[id] = nil; err == nil && e.Unchecked {
				c.read[id] = restoredRunOf(cfg, e.Run)
			}
		}
		if r := c.read[id]; r != nil {
			groups[r.group] = append(groups[r.group], id)
		}
	}
	return groups, err
}

func restoredRunOf(c *config.Config, r *pb.Run) *restoredRun {
	kept := &restoredRun{group: group{r.Shop, r.Flow, r.Job == nil, run.IsLost(r)}, key: r.Key}
	received := slices.MinFunc([]time.Time{cmp.Or(run.Origin(r).ReceivedAt, r.CreatedAt).AsTime(), r.CreatedAt.AsTime()}, time.Time.Compare)
	margin := undatedMargin
	if f, known := flow.Of(c, r); known {
		if created := historyOf(f).CreatedAt(flow.Stored(r.Input.Record)); !created.IsZero() {
			kept.listedFrom, kept.dated = slices.MinFunc([]time.Time{created, received}, time.Time.Compare).Add(-time.Minute), true
			return kept
		}
		if f.Reconcile != nil {
			margin = max(margin, f.Reconcile.Lookback.Duration)
		}
	}
	kept.listedFrom = received.Add(-margin)
	return kept
}

// listIsPaused reports whether the list comes from a destination that has not been resumed since the restore.
func (c *RestoreCheck) listIsPaused(ctx context.Context, f flow.Flow) bool {
	if f.Reconcile == nil || f.Reconcile.Source == nil {
		return false
	}
	g, err := c.Gates.Read(ctx, f.Config.Destination(f.Shop, f.Reconcile.Source.To))
	return err != nil || g.IsPaused()
}

// errAllFound ends the reading of a list early.
var errAllFound = errors.New("every order has been found")

// check releases or cancels each run whose order is listed, and makes the other runs dead letters.
func (c *RestoreCheck) check(ctx context.Context, f flow.Flow, ids []string) error {
	now := c.Bus.Now()
	w, left := window{now, now.Add(platform.ZoneMargin).UTC()}, map[string]bool{}
	for _, id := range ids {
		if left[id] = true; c.read[id].listedFrom.Before(w.from) {
			w.from = c.read[id].listedFrom
		}
	}
	w.from = w.from.Truncate(time.Second).UTC()
	reading, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	var storeErr error
	readErr := c.readOrders(reading, f, w, func(orders []order) error {
		for _, o := range orders {
			_, event := historyOf(f).Had(f.On.Events, o.record)
			a := classifyListed(f, event, o.record, now)
			for _, id := range a.RunIDs() {
				if !left[id] {
					continue
				}
				if storeErr = c.change(ctx, id, func(r *pb.Run) { checkRestored(f, r, a, o.record, c.Bus.Now()) }); storeErr != nil {
					return storeErr
				}
				delete(left, id)
			}
		}
		if len(left) == 0 {
			return errAllFound
		}
		return nil
	})
	if err := cmp.Or(storeErr, ctx.Err()); err != nil {
		return err
	}
	why := phrase.New("restore.not_listed")
	if readErr != nil {
		why = phrase.New("restore.list_failed").Because(f.Masker(nil).Phrase(phrase.Of(readErr)))
	}
	return c.fail(ctx, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !left[id] }), why)
}

// checkRestored decides on a run by its order as the platform lists it now.
func checkRestored(f flow.Flow, r *pb.Run, listed run.Arrival, record any, now time.Time) {
	cancelled := historyOf(f).Cancelled
	switch {
	case listed.Cancels:
		run.PassCheck(r, listed.Plan, true, now)
	case listed.Refusal != nil && listed.Refusal.Class == run.ClassConfig: // it may be `cancel_when` that failed
		run.FailCheck(r, listed.Refusal.Reason, now)
	case !listed.Wanted():
		run.FailCheck(r, phrase.New("restore.no_longer_wanted"), now)
	case cancelled(record) && !cancelled(flow.Stored(r.Input.Record)):
		run.FailCheck(r, phrase.New("restore.shown_cancelled"), now)
	default:
		if run.PassCheck(r, listed.Plan, false, now); takesEdits(f) && run.MayUpdate(r, listed) {
			run.Inform(r, asUpdate(f, listed), now) // its webhook went to the old installation
		}
	}
}

func (c *RestoreCheck) fail(ctx context.Context, ids []string, why phrase.Phrase) error {
	for _, id := range ids {
		if err := c.change(ctx, id, func(r *pb.Run) { run.FailCheck(r, why, c.Bus.Now()) }); err != nil {
			return err
		}
	}
	return nil
}

// change edits a run that is still unchecked.
func (c *RestoreCheck) change(ctx context.Context, id string, edit func(*pb.Run)) error {
	_, err := c.Ledger.Change(ctx, id, func(r *pb.Run) error {
		if !r.Unchecked || run.Finished(r) {
			return ledger.ErrUnchanged
		}
		edit(r)
		return nil
	})
	if errors.Is(err, kv.ErrNotFound) || errors.Is(err, ledger.ErrUnpublished) {
		return nil
	}
	return err
}
