package console

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/edit"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func (o *operations) replay(ctx context.Context, in *onRun[api.Replay]) (api.RunDetail, error) {
	request := orZero(in.Body)
	e, err := o.read(ctx, in.ID)
	if err != nil {
		return api.RunDetail{}, err
	}
	var became []string
	if (e.State == run.Waiting || neverTried(e.Run)) && request.Deaths == 0 {
		e, err = o.tryNow(ctx, in.who, in.ID, request)
	} else {
		e, became, err = o.restart(ctx, in.who, e, request)
	}
	out, err := o.describe(ctx, e, err)
	out.Became = became
	return out, err
}

// restart replays the death that seen shows. If the run was keyless, it returns those that took its place.
func (o *operations) restart(
	ctx context.Context, who person, seen ledger.Entry, request api.Replay,
) (_ ledger.Entry, became []string, _ error) {
	if err := checkEditSeen(request.Grounds, seen.Run); err != nil && present(request.Record) {
		return seen, nil, err
	}
	request.Grounds = pinned(request.Grounds, seen.Run)
	if seen.Keyless {
		return o.replayKeyless(ctx, who, seen.Id, request)
	}
	e, err := o.decide(ctx, who, seen.Id, request.Grounds, func(r *pb.Run, act run.Act) error {
		replay := run.Replay{Act: act, NotDone: request.NotDone, Corrected: present(request.Record)}
		if r.State != run.Dead {
			return replay.Apply(r) // which says why not
		}
		f, err := flowOf(o.Config.Get(), r)
		if err != nil {
			return err
		}
		if replay.Arrival, err = o.reclassify(f, r, request.Record); err != nil {
			return err
		}
		if replay.Corrected {
			edits, all := edit.Between(flow.Stored(run.Newest(r).Record), flow.Stored(replay.Arrival.Input.Record))
			replay.Edits, replay.MoreEdits = edits, !all
		}
		if doubted := run.Unsettled(r); doubted != nil {
			call := f.CallOf(r, run.UnitOf(doubted))
			replay.Lookup = call != nil && (call.Lookup != nil || f.Policy(call).Transactional)
		}
		return replay.Apply(r)
	})
	return e, nil, err
}

// reclassify picks the record to go on with: the person's correction, else the newest that the run kept, else its first.
func (o *operations) reclassify(f flow.Flow, r *pb.Run, correction json.RawMessage) (run.Arrival, error) {
	input := run.Newest(r)
	stored, record := flow.Stored(input.Record), flow.Stored(string(correction))
	if record == nil {
		return f.Reclassify(input, stored).For(r), nil
	}
	if _, isObject := record.(map[string]any); !isObject {
		return run.Arrival{}, invalid(phrase.New("refusal.not_an_object"))
	}
	record, err := f.Masker(stored).Unmask(record, stored)
	if err != nil {
		return run.Arrival{}, invalid(phrase.Of(err))
	}
	if err := fits("record", expr.Encode(record), o.limits().Record); err != nil {
		return run.Arrival{}, err
	}
	return f.Reclassify(input, record).For(r), nil
}

// neverTried is false for a run that a replay made new again, so that the second of two simultaneous replays is refused.
func neverTried(r *pb.Run) bool { return r.State == run.New && r.Deaths == 0 }

func (o *operations) tryNow(ctx context.Context, who person, id string, request api.Replay) (ledger.Entry, error) {
	if present(request.Record) || request.NotDone {
		return ledger.Entry{}, conflict(phrase.New("refusal.not_dead"))
	}
	e, err := o.decide(ctx, who, id, request.Grounds, func(r *pb.Run, act run.Act) error {
		if neverTried(r) { // it has no backoff to end, and keeps its place in the queue
			run.Note(r, pb.Action_ACTION_TRY_NOW, act)
			return nil
		}
		return run.TryNow(r, act)
	})
	if err != nil {
		return e, err
	}
	if f, ok := flow.Of(o.Config.Get(), e.Run); ok {
		if to := f.Config.Destination(f.Shop, e.Job.Destination); to != nil && who.controls(f.Config, to) {
			err = o.Gates.ProbeNow(ctx, to, e.Shop)
		}
	}
	return e, err
}

// present reports whether a request has a value in a field for users' JSON.
func present(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }

// replayKeyless replaces a keyless run with the runs that its records give now, and returns their ids.
func (o *operations) replayKeyless(
	ctx context.Context, who person, id string, request api.Replay,
) (e ledger.Entry, became []string, err error) {
	o.keyless.Lock()
	defer o.keyless.Unlock()
	if e, err = o.read(ctx, id); err != nil {
		return e, nil, err
	}
	if e.State != run.Dead {
		return e, nil, run.Replay{}.Apply(e.Run) // which says why not
	}
	if err := cmp.Or(o.Ledger.CheckNotMoving(ctx, e.Shop), checkSeen(request.Grounds, e.Run)); err != nil {
		return e, nil, err
	}
	records, err := o.keylessRecords(ctx, e.Run, request.Record)
	if err != nil {
		return e, nil, err
	}
	became, rest, err := intake.ReplaceKeyless(ctx, o.Ledger, e.Run, records)
	if err != nil {
		return e, nil, err
	}
	outcome := phrase.New("keyless.unwanted")
	if len(became) > 0 {
		outcome = phrase.New("keyless.became", "Runs", strings.Join(became, ", "))
	}
	request.Note = strings.TrimSpace(request.Note + " (" + mask.Clip(outcome.In(languageOf(ctx)), 500) + ")")
	e, err = o.decide(ctx, who, id, request.Grounds, func(r *pb.Run, act run.Act) error {
		return run.Replay{Act: act, Corrected: present(request.Record), Arrival: rest}.Apply(r)
	})
	return e, became, err
}

// keylessRecords classifies the person's record, else the run's records in its event, else the run's own copy.
func (o *operations) keylessRecords(ctx context.Context, r *pb.Run, correction json.RawMessage) ([]run.Arrival, error) {
	c := o.Config.Get()
	if !present(correction) {
		records, err := intake.ReclassifyKeyless(ctx, c, o.Bus, r)
		if err != nil || len(records) > 0 || r.Flow == intake.NoFlow {
			return records, err
		}
	}
	f, err := flowOf(c, r)
	if err != nil {
		return nil, err
	}
	a, err := o.reclassify(f, r, correction)
	if err != nil {
		return nil, err
	}
	return intake.OrCallbacks(f, a), nil
}
