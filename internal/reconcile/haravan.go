package reconcile

import (
	"cmp"
	"net/url"
	"time"

	"github.com/motlan/motlan/internal/config"
)

// haravan allows 4 calls a second, and 50 orders a page.
func haravan(api *config.SourceAPI, _ config.On, w window) preset {
	const layout = "2006-01-02T15:04:05.000Z"
	w = w.widened(0)
	return preset{
		origin:  cmp.Or(api.URL, "https://apis.haravan.com"),
		headers: map[string]config.Secret{"Authorization": "Bearer " + api.Token},
		pace:    time.Second / 2,
		queries: []query{{"/com/orders.json", url.Values{
			"created_at_min": {w.from.Format(layout)}, "created_at_max": {w.to.Format(layout)},
			"status": {"any"}, "order": {"created_at asc"}, "limit": {"50"}, "page": {"1"},
		}}},
		list: "orders", next: nextNumber, placed: []string{"created_at"}, zone: time.UTC,
	}
}
