package console

import (
	"context"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/user"
)

func (o *operations) approve(ctx context.Context, in *onRun[api.Grounds]) (api.RunDetail, error) {
	return o.answer(ctx, in, func(c *config.Config, r *pb.Run, act run.Act) error {
		f, err := flowOf(c, r)
		if err != nil {
			return err
		}
		return run.Approve(r, f.Plan(), act, expr.Encode(map[string]any{"by": act.By, "note": act.Note}))
	})
}

// reject needs no flow, or an approval whose flow was removed could never leave the inbox.
func (o *operations) reject(ctx context.Context, in *onRun[api.Grounds]) (api.RunDetail, error) {
	return o.answer(ctx, in, func(c *config.Config, r *pb.Run, act run.Act) error {
		return run.Reject(r, flow.PlanOf(c, r), act)
	})
}

func (o *operations) answer(
	ctx context.Context, in *onRun[api.Grounds], apply func(*config.Config, *pb.Run, run.Act) error,
) (api.RunDetail, error) {
	e, err := o.decide(ctx, in.who, in.ID, orZero(in.Body), func(r *pb.Run, act run.Act) error {
		c := o.Config.Get()
		if by := approvers(c, r); !user.Among(in.who.Name, by) {
			return forbidden(phrase.New("refusal.not_an_approver", "Names", strings.Join(by, ", ")))
		}
		return apply(c, r, act)
	})
	return o.describe(ctx, e, err)
}

// approvers lists the users who may answer the run's open approval. It is empty if any operator may.
func approvers(c *config.Config, r *pb.Run) []string {
	if f, ok := flow.Of(c, r); ok {
		if step := f.StepByID(run.OpenApproval(r).GetName()); step != nil && step.Approve != nil {
			return slices.Clone(step.Approve.By)
		}
	}
	return nil
}
