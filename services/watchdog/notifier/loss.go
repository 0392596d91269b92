package notifier

import (
	"context"

	"github.com/motlan/motlan/internal/monitor/notice"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Losses sends the technical channels one notice for each loss.
func (nf *Notifier) Losses(ctx context.Context) (done bool, _ error) {
	losses, err := nf.Bus.Losses(ctx)
	if err != nil {
		return false, err
	}
	for _, loss := range losses {
		if loss.Told || !loss.Recovered {
			continue
		}
		if err := nf.Alerts.Publish(ctx, notice.For(nf.Config.Get(), nil).Loss(loss)); err != nil {
			return false, err
		}
		if err := nf.Bus.ChangeLoss(ctx, loss, func(l *pb.Loss) { l.Told = true }); err != nil {
			return false, err
		}
	}
	return true, nil
}
