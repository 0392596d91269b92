package intake

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
)

// ErrStoreFull ends a Reverify or a Rerun that has no room to go on.
var ErrStoreFull = phrase.New("refusal.store_full")

// Reverified counts what became of a source's rejected requests.
type Reverified struct {
	// Admitted are now events.
	Admitted int `json:"admitted"`
	// Duplicates verified, but are copies of stored events.
	Duplicates int `json:"duplicates"`
	// Rejected still fail, and stay.
	Rejected int `json:"rejected"`
}

// Reverify admits, oldest first, the rejected requests that the source's present secrets verify. Their age is
// not checked again. After an error the counts say how far it got, and calling it again is harmless.
func Reverify(
	ctx context.Context, b *bus.Bus, c *config.Config, shop *config.Shop, source *config.Source,
) (count Reverified, _ error) {
	room, err := b.Capacity(ctx, c.NATS.MaxStorage)
	if err != nil {
		return count, err
	}
	err = eachRejection(ctx, b, shop.ID(), source.Name, func(r Rejection) (bool, error) {
		event, err := platform.Verify(source, r.Request)
		if err != nil {
			count.Rejected++
			return false, nil
		}
		if room.Full() {
			return false, ErrStoreFull
		}
		stored, err := b.PublishEvent(ctx, Event(shop, source, event))
		switch {
		case err != nil:
			return false, err
		case stored.Duplicate:
			count.Duplicates++
		default:
			count.Admitted++
			room.Reserved += b.Footprint(len(event.Body))
		}
		return true, nil
	})
	return count, err
}
