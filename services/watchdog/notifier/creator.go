package notifier

import (
	"context"
	"net/mail"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// creatorOf returns the one address that the flow's `creator` finds in the run's record, if the shop can mail it.
func creatorOf(c *config.Config, r *pb.Run) string {
	f, ok := flow.Of(c, r)
	if !ok || f.Creator == nil || f.Shop.Mail == "" || r.Input.GetRecord() == "" {
		return ""
	}
	record := flow.Stored(r.Input.Record)
	value, err := f.Creator.One(record, f.Scope(r.Input, record))
	if err != nil {
		return "" // a record of another shape has no creator, and the shop is told anyway
	}
	address, err := mail.ParseAddress(expr.Text(value))
	if err != nil {
		return ""
	}
	return address.Address
}

// mailCreator reads the address only now, so that it is stored nowhere but in the record.
func (nf *Notifier) mailCreator(ctx context.Context, c *config.Config, to *config.Destination, n *pb.Notice) run.Reply {
	for _, id := range n.CreatorOf {
		e, err := nf.Ledger.Get(ctx, id)
		if kv.IgnoreNotFound(err) != nil {
			return run.Reply{Outcome: run.Retry, Reason: phrase.New("watchdog.run_unreadable").Because(err)}
		}
		if address := creatorOf(c, e.Run); address != "" {
			return nf.sendTo(ctx, c, to, n, []string{address})
		}
	}
	return run.Reply{Outcome: run.OK} // the runs have finished meanwhile, so there is nothing to correct
}
