package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/history"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

var errDiedAgain = conflict(phrase.New("refusal.died_again"))

// decide is act for a shop that is not being moved, where the decision would be lost.
func (o *operations) decide(
	ctx context.Context, who person, id string, g api.Grounds, apply func(*pb.Run, run.Act) error,
) (ledger.Entry, error) {
	if err := o.Ledger.CheckNotMoving(ctx, run.ShopOf(id)); err != nil {
		return ledger.Entry{}, err
	}
	return o.act(ctx, who, id, g, apply)
}

// act applies a person's act to a run. The act is for the run as g names it, or else as it is first read here.
// So if two people decide at once, only one succeeds, even if the run dies or asks again immediately.
func (o *operations) act(
	ctx context.Context, who person, id string, g api.Grounds, apply func(*pb.Run, run.Act) error,
) (ledger.Entry, error) {
	e, err := o.Ledger.Change(ctx, id, func(r *pb.Run) error {
		g = pinned(g, r)
		if err := checkSeen(g, r); err != nil {
			return err
		}
		// A note outlives the record, without which a name in it could not be told.
		note := flow.ResultMasker(o.Config.Get(), r, flow.Stored(r.Input.GetRecord()), flow.Stored(r.Later.GetRecord())).Text(g.Note)
		return apply(r, run.Act{By: who.Name, Note: note, At: o.Ledger.Now(), Batch: g.Batch})
	})
	switch {
	case errors.Is(err, kv.ErrNotFound):
		return e, errNoRun
	case errors.Is(err, ledger.ErrUnpublished):
		o.Log.Warn().Err(err).Str("run", id).Msg("the watchdog will publish it")
	case err != nil:
		return e, err
	}
	if acts := run.Acts(e.Run); len(acts) > 0 {
		o.Log.Info().Str("shop", e.Shop).Str("flow", e.Flow).Str("run", id).
			Str("action", acts[len(acts)-1].Action.Name()).Str("by", who.Name).Msg("a person decided")
		o.remember(ctx, who, history.Topic{Shop: e.Shop, Kind: history.Decision},
			&pb.HistoryEntry{Action: acts[len(acts)-1].Action.Name(), Run: id})
	}
	return e, nil
}

// pinned fills in from r what the person did not say that they saw.
func pinned(g api.Grounds, r *pb.Run) api.Grounds {
	g.Deaths, g.Revision = cmp.Or(g.Deaths, int(r.Deaths)), cmp.Or(g.Revision, int(r.Revision))
	return g
}

// checkSeen refuses a decision on a run that is no longer as it was seen, and names whoever decided last.
func checkSeen(g api.Grounds, r *pb.Run) error {
	switch last := lastDecision(r); {
	case g.Revision == int(r.Revision) && g.Deaths == int(r.Deaths):
		return nil
	case last.GetStep() != "" && run.OpenApproval(r) == nil:
		return conflict(phrase.New("run.refused.answered_"+last.Action.Name(), "By", last.By))
	case g.Deaths != int(r.Deaths) && run.OpenApproval(r) == nil:
		return errDiedAgain
	case last == nil:
		return conflict(phrase.New("refusal.moved"))
	default:
		return conflict(phrase.New("refusal.moved_and_decided", "By", last.By))
	}
}

// lastDecision passes over the acts that decide nothing. It may be nil.
func lastDecision(r *pb.Run) *pb.Decision {
	for _, d := range slices.Backward(r.Decisions) {
		if d.Action != pb.Action_ACTION_ASSIGN && d.Action != pb.Action_ACTION_REVEAL {
			return d
		}
	}
	return nil
}

func (o *operations) dismiss(ctx context.Context, in *onRun[api.Dismiss]) (api.RunDetail, error) {
	request, apply := orZero(in.Body), o.dismissRun
	if request.Undo {
		apply = func(r *pb.Run, act run.Act) error { return run.DismissAndUndo(r, flow.PlanOf(o.Config.Get(), r), act) }
	}
	e, err := o.decide(ctx, in.who, in.ID, request.Grounds, apply)
	return o.describe(ctx, e, err)
}

func (o *operations) dismissRun(r *pb.Run, act run.Act) error {
	return run.Dismiss(r, flow.PlanOf(o.Config.Get(), r), act)
}

func (o *operations) assign(ctx context.Context, in *onRun[api.Assign]) (api.RunDetail, error) {
	a := orZero(in.Body)
	e, err := o.decide(ctx, in.who, in.ID, a.Grounds, func(r *pb.Run, act run.Act) error {
		return run.Assign(r, act, strings.TrimSpace(a.Owner))
	})
	return o.describe(ctx, e, err)
}

// fits refuses a "record" or a "result" whose text is longer than room.
func fits(what, text string, room int) error {
	if len(text) <= room {
		return nil
	}
	limit := humanize.IBytes(uint64(max(room, 0)))
	return refusal{http.StatusRequestEntityTooLarge, phrase.New("refusal."+what+"_too_large", "Limit", limit)}
}

func flowOf(c *config.Config, r *pb.Run) (flow.Flow, error) {
	f, ok := flow.Of(c, r)
	if !ok {
		return f, conflict(phrase.New("refusal.flow_gone", "Flow", r.Flow, "Shop", flow.ShopName(c, r.Shop)))
	}
	return f, nil
}
