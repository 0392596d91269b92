package console

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// classifyAfresh replays a keyless run. It opens the real runs first and then closes the stand-in, so that
// a crash between the two loses nothing: the next replay finds them there.
func (d *desk) classifyAfresh(
	ctx context.Context, who person, id string, request api.Replay,
) (e ledger.Entry, became []string, err error) {
	d.keyless.Lock()
	defer d.keyless.Unlock()
	if e, err = d.read(ctx, id); err != nil {
		return e, nil, err
	}
	if e.State != run.Dead {
		return e, nil, conflict("%s", run.Replay{}.Apply(e.Run))
	}
	if int(e.Deaths) != request.Deaths {
		return e, nil, errDiedAgain
	}
	arrivals, err := d.freshArrivals(ctx, e.Run, request.Record)
	if err != nil {
		return e, nil, err
	}
	// The first record of an event stands under the same id as the whole event does.
	self := slices.IndexFunc(arrivals, func(a run.Arrival) bool { return a.RunID() == id })
	if self >= 0 && len(arrivals) == 1 {
		return e, nil, stillKeyless(arrivals[self].Refusal.Reason)
	}
	for i, a := range arrivals {
		if i == self {
			continue
		}
		if a, err = d.Ledger.Locate(ctx, a); err != nil {
			return e, nil, err
		}
		if effect, err := d.Ledger.Admit(ctx, a); err != nil {
			return e, nil, err
		} else if effect != run.Ignored {
			became = append(became, a.RunID())
		}
	}
	request.Note = strings.TrimSpace(request.Note + " (" + whatItBecame(became) + ")")
	e, err = d.decide(ctx, who, id, request.Grounds, func(r *pb.Run, act run.Act) error {
		replay := run.Replay{Act: act, Corrected: present(request.Record), Arrival: run.Arrival{
			Shop: r.Shop, Flow: r.Flow, Key: run.Key{Kind: run.EventKey, Text: r.Key}, Input: r.Input,
			Unwanted: phrase.New("ignored.replaced"),
		}}
		if self >= 0 {
			replay.Arrival = arrivals[self]
		}
		return replay.Apply(r)
	})
	return e, became, err
}

// freshArrivals classifies the person's record, else the run's share of its event, else what the run has kept.
func (d *desk) freshArrivals(ctx context.Context, r *pb.Run, correction json.RawMessage) ([]run.Arrival, error) {
	c := d.Config.Get()
	event, err := d.eventOf(ctx, r.Input)
	trimmed := errors.Is(err, errEventGone)
	if err != nil && !trimmed {
		return nil, err
	}
	if r.Flow == intake.NoFlow && !present(correction) { // its source was missing, so no flow has seen it
		if trimmed {
			event = keptEvent(r)
		}
		return shareOf(r, intake.RouteOf(c, event, d.limits()).Plan()), nil
	}
	f, err := flowOf(c, r)
	if err != nil {
		return nil, err
	}
	if route := intake.RouteOf(c, event, d.limits()); route.Source != nil && !present(correction) {
		route.Flows = []flow.Flow{f}
		if share := shareOf(r, route.Plan()); len(share) > 0 {
			return share, nil
		}
	}
	a, err := d.reclassify(f, r, correction)
	return []run.Arrival{a}, err
}

// keptEvent rebuilds a trimmed event from the body that its dead letter kept.
func keptEvent(r *pb.Run) bus.Event {
	return bus.Event{
		Shop: r.Shop, Source: r.Input.Source, Type: r.Input.EventType, Body: []byte(expr.Text(flow.Stored(r.Input.Record))),
		ID: r.Input.EventId, Sequence: r.Input.EventSequence, ReceivedAt: r.Input.ReceivedAt.AsTime(),
	}
}

// shareOf picks what a keyless run stands for: one record, or all if the event could not be split.
func shareOf(r *pb.Run, plan intake.Plan) (share []run.Arrival) {
	for _, entry := range plan.Entries {
		if entry.Input.Position == r.Input.Position && r.Flow != intake.NoFlow &&
			(r.Input.Position > 0 || entry.Input.Record == r.Input.Record) {
			return []run.Arrival{entry.Arrival}
		}
		if r.Input.Position == 0 {
			share = append(share, entry.Arrival)
		}
	}
	return share
}

func stillKeyless(reason phrase.Phrase) error {
	return conflict("the run stays dead: %s; replay it with a corrected record, correct the config, or dismiss it", reason)
}

func whatItBecame(ids []string) string {
	if len(ids) == 0 {
		return "the flow does not want it"
	}
	return mask.Clip("became "+strings.Join(ids, ", "), 500)
}
