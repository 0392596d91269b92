package console

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/loss"
)

func (o *operations) losses(ctx context.Context, _ *Caller) (api.LossList, error) {
	list := api.LossList{Losses: []api.Loss{}}
	all, err := o.Bus.Losses(ctx)
	for _, found := range all {
		for _, d := range found.Streams {
			shown := api.Loss{
				Stream: d.Stream, FoundAt: found.FoundAt.AsTime(), Records: d.Records, To: d.To.AsTime(),
				Message: loss.Describe(d, phrase.Language(languageOf(ctx)), time.Local),
			}
			if d.From != nil {
				shown.From = new(d.From.AsTime())
			}
			list.Losses = append(list.Losses, shown)
		}
	}
	return list, err
}
