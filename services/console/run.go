package console

import (
	"cmp"
	"context"
	"errors"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/order"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func (o *operations) run(ctx context.Context, in *byID) (api.RunDetail, error) {
	e, err := o.read(ctx, in.ID)
	if err != nil {
		return api.RunDetail{}, err
	}
	return o.inContext(ctx, in.who, o.view(ctx, e)), nil
}

func (o *operations) read(ctx context.Context, id string) (ledger.Entry, error) {
	e, err := o.Ledger.Get(ctx, id)
	if errors.Is(err, kv.ErrNotFound) {
		err = errNoRun
	}
	return e, err
}

var errNoRun = notFound(phrase.New("refusal.no_run"))

// describe turns the outcome of a read or of a decision into its answer.
func (o *operations) describe(ctx context.Context, e ledger.Entry, err error) (api.RunDetail, error) {
	if err != nil {
		return api.RunDetail{}, err
	}
	return o.view(ctx, e).detail(), nil
}

// reveal shows a run with its personal data, after it has stored in the run who looked. Secrets stay hidden.
func (o *operations) reveal(ctx context.Context, in *onRun[api.Remark]) (api.RunDetail, error) {
	e, err := o.act(ctx, in.who, in.ID, api.Grounds{Note: orZero(in.Body).Note}, func(r *pb.Run, act run.Act) error {
		run.Reveal(r, act)
		return nil
	})
	if err != nil {
		return api.RunDetail{}, err
	}
	v := o.view(ctx, e)
	v.revealed = true
	return o.inContext(ctx, in.who, v), nil
}

// summary adds to the index's summary what a person needs in order to decide, which only the ledger has.
func (v *runView) summary() api.Run {
	s := summary(v.config, v.row, v.language)
	if v.revealed {
		s.Key = v.Key
	}
	unit := cmp.Or(run.UnitAt(v.Job), run.UnitAt(v.Death))
	s.Item = v.shownKey(run.Find(v.Run, unit.Write()))
	if f, ok := flow.Of(v.config, v.Run); ok && !givesStepResult(f.StepByID(unit.Step), unit) {
		s.ResultNeeds = nil
	}
	s.Slips, s.InDoubt = order.Slips(v.Run), v.inDoubt()
	s.Wrote, s.NewerRecord = run.Wrote(v.Run), v.Later != nil
	if open := run.OpenApproval(v.Run); open != nil {
		s.Question, s.Approvers = expr.Text(v.shownSent(open.Question.Text)), approvers(v.config, v.Run)
	}
	return s
}

func (v *runView) detail() api.RunDetail {
	record, superseded := v.correctedRecord()
	out := api.RunDetail{
		Run: v.summary(), Record: v.shownRecord(record), Superseded: superseded,
		Keyless: v.Keyless, Cancelled: v.Cancelled, Rejected: v.Rejected, Differences: v.differences(),
		Versions: describeVersions(v.Run, v.versions()), Steps: v.steps(), Decisions: []api.Decision{},
		Configs: v.Configs,
	}
	if v.Later != nil {
		record = flow.Stored(v.Later.Record)
		out.FirstRecord, out.Record = out.Record, v.shownRecord(record)
	}
	v.addOrder(&out, record)
	for _, d := range run.Acts(v.Run) {
		out.Decisions = append(out.Decisions, api.Decision{
			Action: d.Action.Name(), By: d.By, Note: v.shownText(d.Note), At: d.At.AsTime(),
			Class: d.Death.GetClass().Name(), Reason: phrase.From(d.Death).In(v.language),
			Step: v.stepName(cmp.Or(d.Step, d.Death.GetStep())), Corrected: d.Corrected, NotDone: d.NotDone, Undo: d.Undo,
			Edits: v.edits(d), MoreEdits: d.MoreEdits,
		})
	}
	return out
}
