package console

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// confirm answers what the inbox lists the run under: its death, else its approval, else its changes.
func (o *operations) confirm(ctx context.Context, in *onRun[api.Confirm]) (api.RunDetail, error) {
	request := orZero(in.Body)
	e, err := o.decide(ctx, in.who, in.ID, request.Grounds, o.confirmWith(request.Grounds, request.Result))
	return o.describe(ctx, e, err)
}

func (o *operations) confirmWith(g api.Grounds, result json.RawMessage) func(*pb.Run, run.Act) error {
	return func(r *pb.Run, act run.Act) error {
		switch {
		case run.OpenApproval(r) != nil:
			return conflict(phrase.New("run.refused.open_approval"))
		case r.State == run.Dead:
			if err := checkConfirmable(g, r); err != nil {
				return err
			}
			return o.confirmDeath(r, act, result)
		case run.IsChanged(r) && present(result):
			return invalid(phrase.New("refusal.change_takes_no_result"))
		}
		c := o.Config.Get()
		if _, err := flowOf(c, r); err != nil && !run.Finished(r) { // with no steps it would count as done
			return err
		}
		return run.ConfirmChanges(r, flow.PlanOf(c, r), act)
	}
}

// checkEditSeen refuses a correction or a confirmation that names no revision, if the order has been edited since the
// run died. The person may have worked from the older record, and their word would then stand for the newer.
func checkEditSeen(g api.Grounds, r *pb.Run) error {
	if g.Revision != 0 || r.State != run.Dead || r.Later == nil {
		return nil
	}
	return conflict(phrase.New("refusal.edited_since", "Revision", r.Revision))
}

// checkConfirmable is checkEditSeen, but for a write in doubt. That is confirmed as it was sent, and then compared.
func checkConfirmable(g api.Grounds, r *pb.Run) error {
	if run.Unsettled(r) != nil {
		return nil
	}
	return checkEditSeen(g, r)
}

func (o *operations) confirmDeath(r *pb.Run, act run.Act, given json.RawMessage) error {
	f, err := flowOf(o.Config.Get(), r)
	if err != nil {
		return err
	}
	unit := run.UnitAt(r.Death)
	if unit.Revision > 0 && present(given) {
		return invalid(phrase.New("refusal.correction_takes_no_result"))
	}
	old := run.Result(run.Find(r, unit))
	result, err := o.givenResult(f, r, given, old)
	if err != nil {
		return err
	}
	step := f.StepByID(unit.Step)
	if givesStepResult(step, unit) {
		if why := f.Lacks(step, cmp.Or(result, old)); !why.IsZero() {
			return invalid(why)
		}
	}
	reads := step != nil && unit.Revision == 0 && (step.To == "" || step.Reads(f.To(step)))
	return run.Confirm(r, f.Plan(), act, result, reads)
}

// givesStepResult reports whether a unit's result is the one that later steps read. An item of `each` gives only a
// part of it, and a correction none. step may be nil.
func givesStepResult(step *config.Step, u run.Unit) bool {
	return step != nil && u.Revision == 0 && (u.Item == "" || step.Once != nil)
}

// givenResult checks the result that a person supplies in place of old, and returns it as it is stored.
func (o *operations) givenResult(f flow.Flow, r *pb.Run, data json.RawMessage, old string) (string, error) {
	result := flow.Stored(string(data))
	if result == nil {
		return "", nil
	}
	result, err := flow.ResultMasker(f.Config, r, flow.Stored(r.Input.Record)).Unmask(result, flow.Stored(old))
	if err != nil {
		return "", invalid(phrase.Of(err))
	}
	text, replaced := expr.Encode(result), run.Find(r, run.UnitAt(r.Death)).GetResult()
	return text, fits("result", text, o.limits().Results-run.ResultsSize(r)+len(replaced))
}
