package console

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func (d *desk) replay(ctx context.Context, who person, id string, request api.Replay) (api.RunDetail, error) {
	e, err := d.read(ctx, id)
	if err != nil {
		return api.RunDetail{}, err
	}
	var became []string
	if (e.State == run.Waiting || untried(e.Run)) && request.Deaths == 0 {
		e, err = d.tryNow(ctx, who, id, request)
	} else {
		e, became, err = d.restart(ctx, who, e, request)
	}
	out, err := d.describe(ctx, e, err)
	out.Became = became
	return out, err
}

// restart replays the death that seen shows. If the run was keyless, it returns those that took its place.
func (d *desk) restart(
	ctx context.Context, who person, seen ledger.Entry, request api.Replay,
) (_ ledger.Entry, became []string, _ error) {
	request.Deaths = cmp.Or(request.Deaths, int(seen.Deaths))
	if seen.Keyless {
		return d.classifyAfresh(ctx, who, seen.Id, request)
	}
	e, err := d.decide(ctx, who, seen.Id, request.Grounds, func(r *pb.Run, act run.Act) error {
		replay := run.Replay{Act: act, NotDone: request.NotDone, Corrected: present(request.Record)}
		if r.State != run.Dead {
			return replay.Apply(r) // which says why not
		}
		f, err := flowOf(d.Config.Get(), r)
		if err != nil {
			return err
		}
		if replay.Arrival, err = d.reclassify(f, r, request.Record); err != nil {
			return err
		}
		if doubted := run.Unsettled(r); doubted != nil {
			step := f.StepByID(doubted.Name)
			replay.Lookup = step != nil && step.Lookup != nil
		}
		return replay.Apply(r)
	})
	return e, nil, err
}

// reclassify picks the record to go on with: the person's, else the kept one, else the first.
func (d *desk) reclassify(f flow.Flow, r *pb.Run, correction json.RawMessage) (run.Arrival, error) {
	input := cmp.Or(r.Later, r.Input)
	stored, record := flow.Stored(input.Record), flow.Stored(string(correction))
	if record == nil {
		return f.Reclassify(input, stored).For(r), nil
	}
	if _, isObject := record.(map[string]any); !isObject {
		return run.Arrival{}, invalid("the record must be one JSON object; start from the run's own `record`")
	}
	record, err := unmask(record, stored, f.Masker(stored))
	if err == nil {
		err = fits("record", expr.Encode(record), d.limits().Record)
	}
	if err != nil {
		return run.Arrival{}, err
	}
	return f.Reclassify(input, record).For(r), nil
}

// untried leaves out a run that is new by a replay, so that of two replays at once the second is still refused.
func untried(r *pb.Run) bool { return r.State == run.New && r.Deaths == 0 }

func (d *desk) tryNow(ctx context.Context, who person, id string, request api.Replay) (ledger.Entry, error) {
	if present(request.Record) || request.NotDone {
		return ledger.Entry{}, conflict("this run is waiting, not dead, so it takes neither a record nor not_done; " +
			"replay it without them to try now")
	}
	e, err := d.decide(ctx, who, id, request.Grounds, func(r *pb.Run, act run.Act) error {
		if untried(r) { // it has no backoff to end, and keeps its place in the queue
			run.Note(r, pb.Action_ACTION_TRY_NOW, act)
			return nil
		}
		return run.TryNow(r, act)
	})
	if err != nil {
		return e, err
	}
	if f, ok := flow.Of(d.Config.Get(), e.Run); ok {
		if to := f.Config.Destination(f.Shop, e.Job.Destination); to != nil && who.controls(f.Config, to) {
			err = d.Gates.ProbeNow(ctx, to)
		}
	}
	return e, err
}

// present reports whether a request has a value in a field for users' JSON.
func present(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }
