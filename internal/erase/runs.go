package erase

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// erasing is how many runs are rewritten at once, which lets their writes share a sync.
const erasing = 16

// errInFlight says that a run's write has been sent, and its answer may still come.
var errInFlight = errors.New("a write is in flight")

func (e *erasure) eraseRuns(ctx context.Context) error {
	changes, err := e.findRuns(ctx)
	if err != nil || e.DryRun {
		return err
	}
	var writes errgroup.Group
	writes.SetLimit(erasing)
	for _, id := range slices.Sorted(maps.Keys(changes)) {
		writes.Go(func() error {
			for {
				err := e.Ledger.Rewrite(ctx, id, func(r *pb.Run) (*pb.Run, error) { return e.without(ctx, r) })
				if !errors.Is(err, errInFlight) || !retry.Sleep(ctx, askEvery) {
					return err
				}
			}
		})
	}
	if err := writes.Wait(); err != nil {
		return err
	}
	return e.Ledger.RemoveOldParts(ctx, e.Bus)
}

// findRuns notes the buyer's runs, and returns the ids of all that must change.
func (e *erasure) findRuns(ctx context.Context) (map[string]bool, error) {
	changes := map[string]bool{}
	return changes, e.Bus.Walk(ctx, bus.Runs.Stream(), func(m *jetstream.RawStreamMsg) error {
		if !strings.HasPrefix(m.Subject, bus.Runs.Subject(e.Shop+".")) || len(m.Data) == 0 {
			return nil
		}
		r := new(pb.Run)
		if err := kv.Unmarshal(m.Data, r); err != nil {
			return err
		}
		if r.Parts != nil {
			whole, err := e.Ledger.Get(ctx, r.Id)
			if err != nil {
				return err
			}
			r = whole.Run
		}
		switch {
		case r.Erased: // by an erasure that may have been cut short, or whose order has been sent again
			e.runs[r.Id] = true
		case r.Once == nil && e.isTheirs(r):
			if e.note(r); !changes[r.Id] && r.State != run.Held {
				if e.Runs++; !run.Finished(r) || run.IsChanged(r) {
					e.Unfinished++
				}
			}
			changes[r.Id] = true
		case r.Once != nil && e.All, e.dropMentions(r):
			changes[r.Id] = true
		}
		return nil
	})
}

func inputsOf(r *pb.Run) []*pb.Input {
	return slices.DeleteFunc([]*pb.Input{r.Input, r.Later, r.Origin}, func(in *pb.Input) bool { return in == nil })
}

// isTheirs goes by what the order says, and not by replies, which may list other people.
func (e *erasure) isTheirs(r *pb.Run) bool {
	texts := append([]string{r.Key, r.Label}, r.Summary.GetContacts()...)
	for _, in := range inputsOf(r) {
		if texts = append(texts, in.Record); e.records[place{in.EventSequence, in.Position}] {
			return true
		}
	}
	for s := range run.Units(r) {
		texts = append(texts, s.Item, s.Callback, s.Sent.GetBody(), s.Sent.GetItem(), s.Pending.GetBody(), s.Pending.GetItem())
	}
	return e.All || e.runs[r.Id] || slices.ContainsFunc(texts, func(text string) bool { return e.mentions(text) })
}

func (e *erasure) note(r *pb.Run) {
	if e.runs[r.Id] = true; r.MaskedKey == "" && r.Key != "" {
		e.keys[r.Key] = true
	}
	for _, in := range inputsOf(r) {
		e.records[place{in.EventSequence, in.Position}] = true
	}
}

// without returns what replaces r, or nil for nothing.
func (e *erasure) without(ctx context.Context, r *pb.Run) (*pb.Run, error) {
	switch {
	case r.Once != nil:
		r.Once.Result = e.lasting(r, r.Once.Result)
		return r, nil
	case !e.runs[r.Id]:
		e.dropMentions(r)
		return r, nil
	case r.State == run.Held:
		return nil, nil
	}
	if intent := run.Unsettled(r).GetIntent(); e.Bus.Now().Sub(intent.GetAt().AsTime()) < time.Duration(intent.GetTimeoutMs())*time.Millisecond {
		return nil, errInFlight
	}
	for s := range run.Units(r) {
		if s.Shared {
			if err := e.leaveOnce(ctx, r, s); err != nil {
				return nil, err
			}
		}
	}
	return run.Erased(r, e.Bus.Now()), nil
}

// leaveOnce keeps a value that r has written from being written again. Other orders may need its result's codes.
func (e *erasure) leaveOnce(ctx context.Context, r *pb.Run, s *pb.Step) error {
	return e.Ledger.Rewrite(ctx, run.OnceIDOf(r, s), func(held *pb.Run) (*pb.Run, error) {
		if held.Once.GetOwner() != r.Id {
			return nil, ledger.ErrUnchanged
		}
		run.LeaveOnce(held.Once, s)
		held.Once.Result = e.lasting(r, held.Once.Result)
		return held, nil
	})
}

// lasting returns the harmless values and the codes of a result.
func (e *erasure) lasting(r *pb.Run, result string) string {
	value := flow.Stored(result)
	if value == nil {
		return result
	}
	return expr.Encode(flow.MaskerOf(e.Config, r, flow.Stored(r.Input.GetRecord()), value).Lasting(e.hidden(value), nil))
}

// dropMentions takes the buyer out of the replies and the notes of someone else's run, and reports whether r changed.
func (e *erasure) dropMentions(r *pb.Run) (changed bool) {
	hide := func(text *string, replacement func() string) {
		if e.mentions(*text) {
			*text, changed = replacement(), true
		}
	}
	hideJSON := func(text *string) {
		hide(text, func() string { return expr.Encode(e.hidden(flow.Stored(*text))) })
	}
	if r.Once != nil {
		hideJSON(&r.Once.Result)
	}
	for s := range run.Units(r) {
		hideJSON(&s.Result)
		for request, answer := range s.Answers {
			if e.mentions(answer) {
				delete(s.Answers, request) // it is read again
				changed = true
			}
		}
		for _, attempt := range s.Attempts {
			if x := attempt.Exchange; e.mentionedIn(x.GetReply()) || e.mentionedIn(x.GetRequest()) || e.mentionedIn(x.GetPath()) {
				attempt.Exchange, changed = nil, true
			}
		}
	}
	for _, act := range run.Acts(r) {
		hide(&act.Note, func() string { return mask.Hidden })
	}
	return changed
}

// hidden returns users' JSON with a mask for each value that mentions the buyer, and no field whose name does.
func (e *erasure) hidden(value any) any {
	switch value.(type) {
	case []any, map[string]any:
		value = expr.MapParts(value, e.hidden)
		if object, isObject := value.(map[string]any); isObject {
			maps.DeleteFunc(object, func(name string, _ any) bool { return e.Buyer.In(name) })
		}
	default:
		if e.mentions(value) {
			return mask.Hidden
		}
	}
	return value
}
