package doctor

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/destination/drivertest"
)

func TestItTriesEachPollAndEachConnectorsToken(t *testing.T) {
	t.Parallel()
	server := drivertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right-token" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, `{"orders": [{"id": 1}]}`)
	})
	c := configtest.Load(t, fmt.Sprintf(`
version: 1
shops:
  a:
    destinations:
      right: {type: haravan, url: %[1]q, token: right-token}
      wrong: {type: haravan, url: %[1]q, token: wrong-token}
      plain: {type: http, url: %[1]q}
      down: {type: sql, url: "postgres://user:password@%[2]s/shop"}
    sources:
      good: {platform: poll, every: 1m, to: right, path: /com/orders.json, items: .orders}
      typo: {platform: poll, every: 1m, to: right, path: /com/orders.json, items: .order}
      refused: {platform: poll, every: 1m, to: wrong, path: /com/orders.json, items: .orders}
      rows: {platform: poll, every: 1m, to: down, sql: select 1}
`, server.URL, drivertest.RefusedAddress(t)))
	client := drivers.NewClient(nil, time.Now)
	defer client.Close()
	passed := map[string]bool{}
	for _, check := range slices.Concat(destinationChecks(c, Scope{}, client), pollChecks(c, Scope{}, client)) {
		passed[check.Kind+" "+check.Subject] = check.run(t.Context()) == nil
	}
	require.Equal(t, map[string]bool{
		"login a/right": true, "login a/wrong": false, "login a/down": false, "connect a/plain": true,
		"poll a/good": true, "poll a/typo": false, "poll a/refused": false, "poll a/rows": false,
	}, passed)
}
