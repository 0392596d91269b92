package console

import (
	"context"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/phrase"
)

func (o *operations) reload(ctx context.Context, who person, r api.Reload) (api.Reloaded, error) {
	if err := o.Reload(ctx, r.Force); err != nil {
		return api.Reloaded{}, invalid(phrase.New("refusal.reload_failed", "Problems", err))
	}
	o.Log.Info().Str("by", who.Name).Bool("force", r.Force).Msg("reloaded on request")
	c := o.Config.Get()
	return api.Reloaded{Shops: len(c.Shops), Flows: len(c.Flows)}, nil
}
