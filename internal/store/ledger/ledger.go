// Package ledger stores runs, and publishes the job or dead letter that each change needs.
//
// Two stores cannot be written atomically, so the order is always: save the run, publish its message, then
// acknowledge the message that caused the change. If that message is delivered again, the run is already
// saved, and only the publishing is repeated.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Bus is what the ledger needs besides its bucket.
type Bus interface {
	PublishJob(context.Context, *pb.Run) error
	PublishDeadLetter(context.Context, *pb.DeadLetter) error
	Now() time.Time
}

// A Ledger is the source of truth for runs; the index is only a copy.
type Ledger struct {
	// OnEnd, if set, is called with each run that this Ledger stores as newly dead, done or closed.
	OnEnd func(*pb.Run)
	// Recall gives a run its old record back before a newer one is applied. Without it, that record counts as gone.
	Recall func(context.Context, *pb.Run) error

	runs    kv.Table[*pb.Run]
	bus     Bus
	config  *config.Live
	limits  func() bus.Limits
	history history
	cache   cache
	writer  atomic.Pointer[Writer]
}

// An Entry is one revision of a run.
type Entry struct {
	*pb.Run
	Revision uint64
	stored   progress
	// job is the stored revision's, and size is at least that revision's length as one message.
	job  jobPlace
	size int
	// wasHead says that the revision was read from a head and its parts.
	wasHead bool
	// parts is set while this Entry's own saves write a head.
	parts *parts
}

// progress is enough of a run to tell whether a change has ended it.
type progress struct {
	state  pb.State
	deaths uint32
}

func progressOf(r *pb.Run) progress { return progress{r.GetState(), r.GetDeaths()} }

// New returns a ledger over any store.
func New(runs kv.Store, b Bus, c *config.Live) *Ledger {
	return &Ledger{runs: kv.Table[*pb.Run]{Store: runs}, bus: b, config: c, limits: noLimits}
}

// Open returns the installation's ledger.
func Open(ctx context.Context, b *bus.Bus, c *config.Live) (*Ledger, error) {
	runs, err := b.Store(ctx, bus.Runs)
	if err != nil {
		return nil, err
	}
	meta, err := b.Store(ctx, bus.Meta)
	if err != nil {
		return nil, err
	}
	l := New(runs, b, c)
	l.limits = func() bus.Limits { return b.Limits(c.Get().Server.MaxBody) }
	l.history.bus, l.history.restores.Store, l.history.marks.Store, l.history.pages.Store = b, meta, meta, meta
	l.history.moves.Store = meta
	_, err = l.history.refresh(ctx, &snapshot{})
	return l, err
}

// Now is the time to put in a run.
func (l *Ledger) Now() time.Time { return l.bus.Now() }

// Get reads a run, or fails with kv.ErrNotFound. What is only held under a run's id is no run.
func (l *Ledger) Get(ctx context.Context, id string) (Entry, error) {
	e, err := l.read(ctx, id)
	if err == nil && e.State == run.Held {
		return Entry{Run: &pb.Run{}}, kv.ErrNotFound
	}
	return e, err
}

func (l *Ledger) read(ctx context.Context, id string) (Entry, error) {
	if !run.ValidID(id) {
		return Entry{}, kv.ErrNotFound
	}
	for incomplete := uint64(0); ; {
		e, err := l.readKey(ctx, id)
		if err != nil || e.Parts == nil {
			return e, err
		}
		if err := l.assemble(ctx, &e); !errors.Is(err, kv.ErrNotFound) {
			return e, err
		}
		if e.Revision == incomplete {
			return e, fmt.Errorf("a stored Run %w: a part of it is missing", kv.ErrUnreadable)
		}
		incomplete = e.Revision // its parts are removed once a head has been replaced
	}
}

// readKey reads what a run's own key holds, which may be a head.
func (l *Ledger) readKey(ctx context.Context, id string) (Entry, error) {
	stored, err := l.runs.Store.Get(ctx, run.LedgerKey(id))
	if err != nil {
		return Entry{Run: &pb.Run{}}, err
	}
	r, err := l.runs.Decode(stored)
	run.Upgrade(r)
	return Entry{Run: r, Revision: stored.Revision, stored: progressOf(r), job: placeOf(r.Job), size: len(stored.Value)}, err
}

// Save stores e in place of the revision it was read at, or fails with kv.ErrConflict. It publishes nothing.
// A run that has grown too large is stored with less, and perhaps as a dead letter, or else Save fails with a TooLargeError.
func (l *Ledger) Save(ctx context.Context, e *Entry) error {
	limit := l.limits().Run
	err := l.saveWhole(ctx, e, limit-outcomeRoom(limit))
	if errors.Is(err, kv.ErrConflict) && e.wasHead {
		return cmp.Or(l.interrupt(ctx, e.Id), err)
	}
	return err
}

func (l *Ledger) saveWhole(ctx context.Context, e *Entry, limit int) error {
	if e.Erased { // a late answer or a note must bring nothing back
		e.Run = run.Erased(e.Run, l.Now())
	}
	e.UpdatedAt, e.parts = timestamppb.New(l.Now()), nil
	data, err := l.encodeWithin(e.Run, limit)
	if err != nil {
		return err
	}
	return l.swap(ctx, e, data, len(data))
}

// swap replaces the run's key. Whether the run is in parts or whole, this one write decides.
func (l *Ledger) swap(ctx context.Context, e *Entry, data []byte, size int) error {
	revision, err := l.runs.Store.Swap(ctx, run.LedgerKey(e.Id), data, e.Revision)
	if err != nil {
		return err
	}
	if l.OnEnd != nil && (e.State == run.Dead || run.Finished(e.Run)) && progressOf(e.Run) != e.stored {
		l.OnEnd(e.Run)
	}
	e.Revision, e.stored, e.job, e.size, e.wasHead = revision, progressOf(e.Run), placeOf(e.Job), size, false
	l.cache.put(*e)
	return nil
}

// ErrUnchanged is what an edit returns to leave the run as it is.
var ErrUnchanged = errors.New("unchanged")

// ErrUnpublished marks a change that is stored, although its message could not be published.
// The watchdog will publish it.
var ErrUnpublished = errors.New("the change is stored but not yet published")

// Change applies edit to the newest revision of a run, again after each conflict, and publishes the
// job or dead letter that the edit created. An error from edit leaves the run as it was.
func (l *Ledger) Change(ctx context.Context, id string, edit func(*pb.Run) error) (Entry, error) {
	for {
		e, err := l.Get(ctx, id)
		if err != nil {
			return e, err
		}
		tickets, deaths := e.Tickets, e.Deaths
		if err := edit(e.Run); errors.Is(err, ErrUnchanged) {
			return e, nil
		} else if err != nil {
			return e, err
		}
		if err := l.Save(ctx, &e); errors.Is(err, kv.ErrConflict) {
			continue
		} else if err != nil || e.Tickets == tickets && e.Deaths == deaths {
			return e, err
		}
		if err := l.Publish(ctx, e.Run); err != nil {
			return e, fmt.Errorf("%w: %w", ErrUnpublished, err)
		}
		return e, nil
	}
}

// maxLetterRecord keeps the dead-letter stream small; the ledger holds the whole record.
const maxLetterRecord = 64 << 10

// Publish sends the job or the dead letter of r, unless r shows that it has arrived. Sending it twice is harmless.
func (l *Ledger) Publish(ctx context.Context, r *pb.Run) error {
	switch {
	case run.NeedsJob(r):
		return l.bus.PublishJob(ctx, r)
	case run.NeedsDeadLetter(r):
		return l.bus.PublishDeadLetter(ctx, DeadLetter(l.config.Get(), r))
	}
	return nil
}

// DeadLetter describes a dead run with nothing secret or personal in it.
func DeadLetter(c *config.Config, r *pb.Run) *pb.DeadLetter {
	record := flow.Stored(r.Input.Record)
	masker := flow.MaskerOf(c, r, record)
	letter := &pb.DeadLetter{
		Run: r.Id, Shop: r.Shop, Flow: r.Flow, Key: run.ShownKey(r), Label: r.Label,
		Class: r.Death.Class, Reason: r.Death.Reason, Step: r.Death.Step, At: r.Death.At, Death: r.Deaths,
		Owner: flow.Owner(c, r.Shop, r.Assignee),
	}
	if record != nil && len(r.Input.Record) <= maxLetterRecord {
		letter.Record = expr.Encode(masker.Value(record))
	}
	return letter
}
