package reconcile

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// maxReasons keeps a report short when every order has an error of its own.
const maxReasons = 5

// A comparison is one reconciliation under way. It keeps keys, and no more than a page of records.
type comparison struct {
	*Reconciler
	flow   flow.Flow
	window window

	orders  keys // the orders that the platform lists
	checked int
	// aliases maps the run id that another form of an order's key would give to the id of the order's run.
	aliases map[string]string

	// targetBefore is the target's list as it was before any missing order was admitted, or nil if none has been.
	targetBefore    *targetList
	targetBeforeErr error

	missing, absent, duplicated keys
	// reasons say why the report is incomplete. incomplete has the same reasons in English, as they are stored.
	reasons    []error
	incomplete []string
}

func (c *comparison) compare(ctx context.Context, now time.Time) {
	if r := c.flow.Reconcile; r.Grace.Duration >= min(r.Lookback.Duration, c.flow.Config.Retention.Runs.Duration) {
		c.markIncomplete(phrase.New("incomplete.no_window"), phrase.New("reconcile.grace_too_long"))
	}
	c.markIncomplete(phrase.New("incomplete.platform"), c.readOrders(ctx, c.flow, c.window, func(orders []order) error {
		return c.checkAll(ctx, orders)
	}))
	if err := c.Index.CatchUp(ctx); err != nil {
		c.markIncomplete(phrase.New("incomplete.ledger"), err)
		return
	}
	c.markIncomplete(phrase.New("incomplete.ledger"), c.addEarlierMissing(ctx))
	if c.flow.Reconcile.Target != nil {
		c.markIncomplete(phrase.New("incomplete.target"), c.compareTarget(ctx, now))
	}
}

// markIncomplete adds a reason to the report, unless err is nil. err is the cause in subject's text.
func (c *comparison) markIncomplete(subject phrase.Phrase, err error) {
	if err == nil || len(c.incomplete) == maxReasons {
		return
	}
	masker, reason := c.flow.Masker(nil), subject.Because(timedOut(err))
	if text := masker.Reason(reason.String()); !slices.Contains(c.incomplete, text) {
		c.reasons, c.incomplete = append(c.reasons, masker.Phrase(reason)), append(c.incomplete, text)
	}
}

// timedOut puts a deadline's error in the reader's words.
func timedOut(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return phrase.New("reconcile.timed_out")
	}
	return err
}

func (c *comparison) checkAll(ctx context.Context, orders []order) error {
	for _, o := range orders {
		had, event := historyOf(c.flow).Had(c.flow.On.Events, o.record)
		if had == platform.MayHaveOccurred && c.flow.When == nil {
			c.markIncomplete(phrase.New("incomplete.order"), phrase.New("reconcile.event_not_shown", "Event", event))
			had = platform.NotOccurred
		}
		a := classifyListed(c.flow, event, o.record, c.Bus.Now())
		if had == platform.NotOccurred {
			a.Unwanted = phrase.New("ignored.no_such_event")
		}
		switch {
		case a.Key.Kind == run.EventKey && had != platform.NotOccurred:
			c.markIncomplete(phrase.New("incomplete.order"), a.Refusal.Reason)
		case a.Key.Kind != run.EventKey && a.Key != run.Key{}:
			if err := c.check(ctx, a, o.placed); err != nil {
				return err
			}
		}
	}
	return nil
}

// check looks one order up in the ledger, and admits what a lost webhook would have brought: the order, an edit, or its end.
func (c *comparison) check(ctx context.Context, a run.Arrival, placed time.Time) error {
	forms := a.RunIDs()
	a, err := c.Ledger.Locate(ctx, a)
	if err != nil {
		return phrase.New("reconcile.run_unreadable").Because(timedOut(err))
	}
	id := a.RunID()
	c.alias(id, forms...)
	if _, again := c.orders[id]; !again {
		c.orders[id] = a.ShownKey()
		c.checked++
	}
	r, err := c.find(ctx, id)
	switch {
	case err != nil:
		return err
	case a.Cancels && !r.GetCancelled():
		delete(c.missing, id)
		_, err = intake.Admit(ctx, c.Ledger, a)
		return err
	case r != nil && run.Misses(r, a):
		c.missing[id] = a.ShownKey()
		return c.admitMissing(ctx, a, forms)
	case r != nil && takesEdits(c.flow) && run.MayUpdate(r, a):
		_, err = intake.Admit(ctx, c.Ledger, asUpdate(c.flow, a))
		return err
	case r != nil || !a.Wanted():
		return nil
	}
	if trimmed, err := c.trimmed(ctx, placed); err != nil || trimmed {
		return err
	}
	return c.admitMissing(ctx, a, forms)
}

// addEarlierMissing adds the orders that earlier reconciliations found missing and that still wait for a person.
func (c *comparison) addEarlierMissing(ctx context.Context) error {
	rows, err := c.Index.Missed(ctx, c.flow.Shop.ID(), c.flow.ID())
	for _, row := range rows {
		if r, err := c.find(ctx, row.ID); err != nil {
			return err
		} else if missed(r) {
			c.missing[row.ID] = row.Key
		}
	}
	return err
}

func (c *comparison) compareTarget(ctx context.Context, now time.Time) error {
	rows, err := c.Index.OpenedSince(ctx, c.flow.Shop.ID(), c.flow.ID(), c.window.from)
	if err != nil {
		return err
	}
	for _, row := range rows {
		c.orders[row.ID] = row.Key
		c.alias(row.ID, composedIDs(c.flow, row.Key)...)
	}
	target, err := c.readTarget(ctx, now, c.orders, c.aliases)
	c.duplicated = target.having(c.orders, func(copies int) bool { return copies > 1 })
	if err != nil {
		return err // what was not read may hold any order
	}
	c.absent = keys{}
	for id, key := range target.having(c.orders, func(copies int) bool { return copies == 0 }) {
		if r, err := c.find(ctx, id); err != nil {
			return err
		} else if r != nil && belongsAtTarget(c.flow, r, c.window) {
			c.absent[id] = key
		}
	}
	return nil
}

// find returns nil for a run that the ledger does not have.
func (c *comparison) find(ctx context.Context, id string) (*pb.Run, error) {
	e, err := c.Ledger.Get(ctx, id)
	if errors.Is(err, kv.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, phrase.New("reconcile.run_unreadable").Because(timedOut(err))
	}
	return e.Run, nil
}

// alias notes that the other ids, which come from other forms of one key, all mean the run with this id.
func (c *comparison) alias(id string, others ...string) {
	for _, other := range others {
		if other != id {
			c.aliases[other] = id
		}
	}
}

// composedIDs returns the ids that a stored key would give with its accents composed. The index does not keep
// the key's kind, so both kinds are tried.
func composedIDs(f flow.Flow, stored string) (ids []string) {
	if text := norm.NFC.String(stored); text != stored {
		for _, kind := range []run.KeyKind{run.PlainKey, run.CompoundKey} {
			ids = append(ids, run.ID(f.Shop.ID(), f.ID(), run.Key{Text: text, Kind: kind}))
		}
	}
	return ids
}
