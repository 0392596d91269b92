package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

var errDiedAgain = conflict("someone else has decided on this run, and it has died again since; look at it afresh")

// decide applies a person's act to a run. The act answers one death: the one that the grounds name, or
// else the one first read here. So of two who decide at once one wins, even if the run dies again at once.
func (d *desk) decide(
	ctx context.Context, who person, id string, g api.Grounds, apply func(*pb.Run, run.Act) error,
) (ledger.Entry, error) {
	deaths := g.Deaths
	e, err := d.Ledger.Change(ctx, id, func(r *pb.Run) error {
		if deaths = cmp.Or(deaths, int(r.Deaths)); deaths != int(r.Deaths) {
			return errDiedAgain
		}
		return apply(r, run.Act{By: who.Name, Note: g.Note, At: d.Ledger.Now()})
	})
	if wait, early := errors.AsType[run.TooSoon](err); early {
		return e, conflict("%s", wait.Phrase().In(languageOf(ctx)))
	}
	switch refused, isRefusal := errors.AsType[run.NotAllowedError](err); {
	case isRefusal:
		return e, conflict("%s", refused)
	case errors.Is(err, kv.ErrNotFound):
		return e, errNoRun
	case errors.Is(err, ledger.ErrUnpublished):
		d.Log.Warn().Err(err).Str("run", id).Msg("the sweep will take it from here")
	case err != nil:
		return e, err
	}
	if n := len(e.Decisions); n > 0 {
		d.Log.Info().Str("shop", e.Shop).Str("flow", e.Flow).Str("run", id).
			Str("action", e.Decisions[n-1].Action.Name()).Str("by", who.Name).Msg("a person decided")
	}
	return e, nil
}

func (d *desk) dismiss(ctx context.Context, who person, id string, g api.Grounds) (api.RunDetail, error) {
	e, err := d.decide(ctx, who, id, g, run.Dismiss)
	return d.describe(ctx, e, err)
}

func (d *desk) assign(ctx context.Context, who person, id string, a api.Assign) (api.RunDetail, error) {
	e, err := d.decide(ctx, who, id, a.Grounds, func(r *pb.Run, act run.Act) error {
		return run.Assign(r, act, strings.TrimSpace(a.Owner))
	})
	return d.describe(ctx, e, err)
}

func (d *desk) confirm(ctx context.Context, who person, id string, request api.Confirm) (api.RunDetail, error) {
	e, err := d.decide(ctx, who, id, request.Grounds, func(r *pb.Run, act run.Act) error {
		f, err := flowOf(d.Config.Get(), r)
		if err != nil {
			return err
		}
		result, err := d.givenResult(f, r, request.Result)
		if err != nil {
			return err
		}
		step := f.StepByID(r.Death.GetStep())
		if step != nil {
			if why := f.Lacks(step, cmp.Or(result, run.FindStep(r, step.ID()).GetResult())); !why.IsZero() {
				return invalid("%s", why.In(languageOf(ctx)))
			}
		}
		return run.Confirm(r, f.Plan(), act, result, step != nil && step.Reads(f.To(step)))
	})
	return d.describe(ctx, e, err)
}

// givenResult checks the result that a person supplies for the step which died, and returns it as it is stored.
func (d *desk) givenResult(f flow.Flow, r *pb.Run, data json.RawMessage) (string, error) {
	result := flow.Stored(string(data))
	if result == nil {
		return "", nil
	}
	room, old := d.limits().Results, ""
	for _, step := range r.Steps {
		if step.Name == r.Death.GetStep() {
			old = step.Result
		} else {
			room -= len(step.Result)
		}
	}
	result, err := unmask(result, flow.Stored(old), flow.ResultMasker(f.Config, r, flow.Stored(r.Input.Record)))
	if err != nil {
		return "", err
	}
	text := expr.Encode(result)
	return text, fits("result", text, room)
}

func fits(what, text string, room int) error {
	if len(text) <= room {
		return nil
	}
	return refusal(http.StatusRequestEntityTooLarge, "the %s is larger than the %s that the run has room for; "+
		"leave out what the flow does not use", what, humanize.IBytes(uint64(max(room, 0))))
}

func flowOf(c *config.Config, r *pb.Run) (flow.Flow, error) {
	f, ok := flow.Of(c, r)
	if !ok {
		return f, conflict("the config no longer has the flow %s in shop %s; put it back and reload, or dismiss the run",
			r.Flow, shopName(c, r.Shop))
	}
	return f, nil
}
