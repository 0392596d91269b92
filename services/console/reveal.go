package console

import (
	"context"
	"encoding/json"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// reveal shows a run's record with its personal data, but only once the run says who looked. Secrets stay hidden.
func (o *operations) reveal(ctx context.Context, who person, id string, why api.Remark) (api.RunDetail, error) {
	e, err := o.decide(ctx, who, id, api.Grounds{Note: why.Note}, func(r *pb.Run, act run.Act) error {
		run.Note(r, pb.Action_ACTION_REVEAL, act)
		return nil
	})
	out, err := o.describe(ctx, e, err)
	if err != nil {
		return out, err
	}
	record := o.recordOf(ctx, e.Run)
	if e.Later != nil {
		record = flow.Stored(e.Later.Record)
	}
	if record != nil {
		out.Record = json.RawMessage(expr.Encode(mask.WithoutSecrets(o.Config.Get().Secrets, record)))
	}
	return out, nil
}
