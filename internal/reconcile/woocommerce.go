package reconcile

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

// woocommerce has no rate limit, but is often on a small server.
func woocommerce(api *config.SourceAPI, _ config.On, w window) preset {
	w = w.widened(time.Second) // `after` and `before` leave out their own second
	return preset{
		origin: api.URL, headers: basic(api), pace: time.Second / 2,
		queries: []query{{"/wp-json/wc/v3/orders", url.Values{
			"after": {w.from.Format(bareTime)}, "before": {w.to.Format(bareTime)}, "dates_are_gmt": {"true"},
			"orderby": {"id"}, "order": {"asc"}, "per_page": {"100"}, "page": {"1"},
		}}},
		next: nextOfTotalPages, placed: []string{"date_created_gmt"}, zone: time.UTC, asSent: unlessDraft,
	}
}

func nextOfTotalPages(r reply) (*url.URL, error) {
	switch total, err := strconv.Atoi(r.header.Get("X-WP-TotalPages")); {
	case err == nil && r.number("page") >= total:
		return nil, nil
	case err == nil && len(r.items) == 0:
		return nil, errShort
	}
	return nextNumber(r)
}

// unlessDraft drops the drafts, for which WooCommerce sends no webhook.
func unlessDraft(record map[string]any) map[string]any {
	if strings.HasSuffix(expr.Text(record["status"]), "draft") {
		return nil
	}
	return record
}
