package console

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/dryrun"
	"github.com/motlan/motlan/internal/phrase"
)

// try runs here, and not in the command, so that the flow sees the event whole and the caller does not.
func (o *operations) try(ctx context.Context, in *onRun[api.Try]) (none api.Tried, _ error) {
	request := orZero(in.Body)
	_, event, err := o.storedEvent(ctx, in.who, in.ID)
	if err != nil {
		return none, err
	}
	candidate, err := o.readCandidate(ctx)
	if err != nil {
		return none, err
	}
	c := candidate.Config
	f, err := findFlow(c, cmp.Or(request.Shop, flow.ShopName(c, event.Shop)), request.Flow)
	if err != nil {
		return none, err
	}
	if event.Source != f.On.Source {
		return none, invalid(phrase.New("privacy.other_source", "Source", event.Source, "Flow", f.Name, "Wanted", f.On.Source))
	}
	event.Shop, event.Type, event.Copy = f.Shop.ID(), cmp.Or(request.Type, event.Type), false
	result, err := json.Marshal(dryrun.OfStored(f, event))
	return api.Tried{Result: result}, err
}
