package index

import (
	"context"
	"encoding/json"
	"time"
)

// A Day is what has come from a shop lately.
type Day struct {
	Shop string
	// Orders counts the orders of the runs opened today, so an order in two flows is one.
	Orders int
	// LastHeard is when its newest event that is still kept arrived.
	LastHeard Time
}

// Days sums up each shop from the time at which its day began.
func (x *Index) Days(ctx context.Context, midnights map[string]time.Time) ([]Day, error) {
	starts := map[string]int64{}
	for shop, midnight := range midnights {
		starts[shop] = nanos(midnight)
	}
	encoded, _ := json.Marshal(starts) // a map of numbers always can be
	return collect[Day](ctx, x, `
		SELECT day.key AS shop,
			(SELECT count(DISTINCT order_id) FROM runs INDEXED BY runs_by_shop WHERE shop = day.key AND created_at >= day.value) AS orders,
			(SELECT received_at FROM events INDEXED BY events_by_shop WHERE shop = day.key ORDER BY sequence DESC LIMIT 1) AS last_heard
		FROM json_each(?) AS day`, string(encoded))
}

// among adds "shop is one of shops", unless that is nil. It only passes over rows, and chooses no index.
func (c *conditions) among(shops []string) {
	if shops != nil {
		encoded, _ := json.Marshal(shops) // a list of strings always can be
		c.add("+shop IN (SELECT value FROM json_each(?))", string(encoded))
	}
}
