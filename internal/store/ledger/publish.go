package ledger

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// maxLetterRecord keeps the dead-letter stream small; the ledger holds the whole record.
const maxLetterRecord = 64 << 10

// Publish sends the job or the dead letter of r, unless r shows that it has arrived. Sending it twice is harmless.
func (l *Ledger) Publish(ctx context.Context, r *pb.Run) error {
	switch {
	case run.OwesJob(r):
		return l.bus.PublishJob(ctx, r)
	case run.OwesDeadLetter(r):
		return l.bus.PublishDeadLetter(ctx, DeadLetter(l.config.Get(), r))
	}
	return nil
}

// DeadLetter describes a dead run with nothing secret or personal in it.
func DeadLetter(c *config.Config, r *pb.Run) *pb.DeadLetter {
	record := flow.Stored(r.Input.Record)
	masker := flow.MaskerOf(c, r, record)
	letter := &pb.DeadLetter{
		Run: r.Id, Shop: r.Shop, Flow: r.Flow, Key: masker.Text(r.Key), Label: masker.Text(r.Label),
		Class: r.Death.Class, Reason: r.Death.Reason, Step: r.Death.Step, At: r.Death.At, Death: r.Deaths,
		Owner: flow.Owner(c, r.Shop, r.Assignee),
	}
	if record != nil && len(r.Input.Record) <= maxLetterRecord {
		letter.Record = expr.Encode(masker.Value(record))
	}
	return letter
}
