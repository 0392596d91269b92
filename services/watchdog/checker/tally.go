package checker

import (
	"cmp"
	"context"
	"errors"

	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// tally keeps each shop's costs and outages for its monthly report.
func (p pass) tally(ctx context.Context) error {
	all, err := p.AllGates()
	if err != nil {
		return err
	}
	for _, shop := range p.Config.Shops {
		gates, unreadable := all.OfShop(p.Config, shop) // the checks report that
		m := p.Memos.Get(alertstore.TallyKey(shop))
		if m.Tally = cmp.Or(m.Tally, &pb.Tally{}); unreadable == nil && gate.Tally(m.Tally, gates, p.Now) {
			err = errors.Join(err, p.Alerts.Save(ctx, m))
		}
	}
	return err
}
