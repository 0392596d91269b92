package reconcile

import (
	"net/url"
	"time"

	"github.com/motlan/motlan/internal/config"
)

// sapo is said to allow as few as 40 calls a minute.
func sapo(api *config.SourceAPI, _ config.On, w window) preset {
	p := preset{
		origin: api.URL, headers: basic(api), pace: 2 * time.Second,
		list: "orders", next: nextNumber, placed: []string{"created_on"}, zone: time.UTC,
	}
	if api.Token != "" {
		p.headers = map[string]config.Secret{"X-Sapo-Access-Token": api.Token}
	}
	w = w.widened(zoneDoubt)
	// status=any is reported to list nothing. In this order, an open order that ends meanwhile is still seen.
	for _, status := range []string{"open", "closed", "cancelled"} {
		p.queries = append(p.queries, query{"/admin/orders.json", url.Values{
			"created_on_min": {w.from.Format(time.RFC3339)}, "created_on_max": {w.to.Format(time.RFC3339)},
			"status": {status}, "limit": {"250"}, "page": {"1"},
		}})
	}
	return p
}
