package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

const withEveryKindOfSecret = `
shops:
  hoa-my:
    destinations:
      kho:
        url: "${WAREHOUSE}/v1?tenant=secret-in-url"
        headers: {X-Api-Key: secret-in-header}
        sign: {secret: secret-that-signs, over: '\(.body)', query: mark}
        retry: {first: 50ms}
flows:
  stock-slip:
    steps:
      - {name: login, to: kho, method: GET, path: /login}
      - name: slip
        to: kho
        path: /slips
        query: {order: .id, sid: $steps.login.token}
        body: {order: .id, phone: .customer.phone, password: '"secret-in-body"'}
`

func TestEachAttemptShowsItsCallAndNoSecret(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, withEveryKindOfSecret)
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		switch {
		case r.Book == "v1/login":
			return rig.Reply(http.StatusOK, `{"token": "secret-from-login"}`)
		case r.Nth == 1:
			return rig.Reply(http.StatusRequestTimeout, `{"error": "slow", "got": ["secret-in-header", "secret-in-body"]}`)
		}
		return standin.Commit(rig.Reply(http.StatusCreated, `{"code": "PX-7", "rows": [`+strings.Repeat(`{"sku": "A"},`, 8000)+`1]}`))
	})
	site.Serve()
	site.Send(standin.NewOrder(1001).Created())
	id := site.AwaitState("1001", "done").ID

	type exchange struct {
		Method, Path   string
		Request, Reply json.RawMessage
		ReplySize      int `json:"reply_size"`
		DurationMs     int `json:"duration_ms"`
	}
	exchanges := func(answer string) (list []exchange) {
		var r struct {
			Steps []struct{ Attempts []struct{ Exchange exchange } }
		}
		require.NoError(t, json.Unmarshal([]byte(answer), &r))
		for _, step := range r.Steps {
			for _, a := range step.Attempts {
				require.Positive(t, a.Exchange.DurationMs)
				list = append(list, a.Exchange)
			}
		}
		require.Len(t, list, 3)
		return list
	}
	masked, revealed := exchanges(site.Get("/runs/"+id)), exchanges(site.Post("/runs/"+id+"/reveal", "{}"))
	require.JSONEq(t, `{"order": 1001, "phone": "***", "password": "[secret]"}`, string(masked[2].Request))
	require.JSONEq(t, `{"order": 1001, "phone": "0901234567", "password": "[secret]"}`, string(revealed[2].Request))
	require.Equal(t, "POST /slips?order=1001&sid=[secret]", revealed[2].Method+" "+revealed[2].Path)
	require.JSONEq(t, `{"error": "slow", "got": ["[secret]", "[secret]"]}`, string(revealed[1].Reply))
	require.Contains(t, string(masked[2].Reply), `"code":"PX-7"`)
	require.Less(t, len(masked[2].Reply), 5000)
	require.Greater(t, masked[2].ReplySize, 90_000)
	require.NotContains(t, fmt.Sprintf("%v", revealed), "secret-")
	for _, x := range revealed {
		require.NotContains(t, string(x.Request)+string(x.Reply), "secret-")
	}

	require.Contains(t, site.MustRun("show", "1001"), `> POST /slips?order=1001&sid=`)
	require.Contains(t, site.MustRun("runs", "px-7", "--flow", "stock-slip", "--from", "2020-01-01"), id)
	require.Contains(t, site.MustRun("runs", "+84 90 123 4567"), "T.T.M. ***567")
	require.Contains(t, site.MustRun("runs", "--to", "2020-01-01"), "No run matches")
}
