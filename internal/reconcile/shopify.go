package reconcile

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

const shopifyToken = "X-Shopify-Access-Token"

// shopify allows 2 calls a second.
func shopify(api *config.SourceAPI, _ config.On, w window) preset {
	const layout = "2006-01-02T15:04:05-07:00"
	w = w.widened(0)
	p := preset{
		origin: api.URL, pace: time.Second,
		queries: []query{{"/admin/api/2026-07/orders.json", url.Values{
			"created_at_min": {w.from.Format(layout)}, "created_at_max": {w.to.Format(layout)},
			"status": {"any"}, "limit": {"250"},
		}}},
		list: "orders", next: nextLink, placed: []string{"created_at"}, zone: time.UTC,
	}
	if api.Token != "" {
		p.headers = map[string]config.Secret{shopifyToken: api.Token}
	} else {
		p.tokenHeader, p.grant = shopifyToken, &config.OAuth2{
			TokenURL: config.Secret(strings.TrimRight(api.URL, "/") + "/admin/oauth/access_token"),
			ClientID: api.ClientID, ClientSecret: api.ClientSecret,
		}
	}
	return p
}

var linkToNext = regexp.MustCompile(`(?i)<([^>]*)>[^<]*;\s*rel="?next\b`)

func nextLink(r reply) (*url.URL, error) {
	match := linkToNext.FindStringSubmatch(strings.Join(r.header.Values("Link"), ","))
	if match == nil {
		return nil, nil
	}
	next, err := r.url.Parse(match[1])
	if err != nil {
		return nil, errors.New("the link to the next page is not a URL")
	}
	return next, nil
}
