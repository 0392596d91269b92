package privacy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/test/internal/rig"
)

// base has a shop whose own sender's records are keyed by a phone, a name and an ordinary number.
const base = `
version: 1
server: {public_url: "https://hooks.example.vn", metrics_token: metrics-token-0123456789}
channels: {it: {type: webhook, url: "${CHANNEL}/it"}, packing: {type: webhook, url: "${CHANNEL}/packing"}}
watchdog: {notify: [it], every: 500ms}
shops:
  hoa:
    language: en
    notify: [packing]
    sources:
      forms: {platform: token, secrets: ["${SECRET}"], event: .type}
      carrier: {platform: token, secrets: ["${SECRET}-2"]}
    destinations: {kho: {type: http, url: "${ECHO}"}}
    flows: [by-phone, by-name, by-number]
flows:
  by-phone:
    on: {source: forms, events: [order]}
    key: .f1
    label: '."Họ và tên"'
    steps:
      - {name: guest, to: kho, each: ".f5, .f2", item_key: $item, path: '/guests/\($item)', body: {who: $item}}
      - {name: boss, approve: {text: 'Duyệt \(.so) cho \(.f5 | ascii_downcase), \(.cccd)?', within: 1h}}
  by-name:
    on: {source: forms, events: [order]}
    key: "[.so, .f5]"
    label: '"\(.so) \(.note)"'
    rules: [{check: (.f5 | tonumber) > 0, message: never}]
    steps: [{name: slip, to: kho, path: /slips, body: .}]
  by-number:
    on: {source: forms, events: [order], updates: [edit]}
    key: .so
    rules: [{check: .f2 | startswith("+84"), message: no phone}]
    steps:
      - {name: slip, to: kho, path: /slips, query: {tel: .f1}, body: {order: .so, to: '."Địa chỉ"', sheet: '{(.f5): 1}'}}
      - {name: shipped, wait: {source: carrier, key: .OrderCode, within: 1h}}
`

// echo is a warehouse that repeats all that it is sent, and names its own shipper.
func echo(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent, _ := expr.Decode(body)
		reply := map[string]any{"id": "PX-77", "got": sent, "ShipperName": shipper, "by": shipper}
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/refuse" {
			w.WriteHeader(http.StatusUnprocessableEntity)
			reply = map[string]any{"message": "Unknown SKU TRA-X for " + buyer + " (84903771122) at " + address, "by": shipper}
		}
		fmt.Fprint(w, expr.Encode(reply))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// presets gives hoa a source and a flow for each platform. The flow's second step is refused.
func presets() (layers []string) {
	extra := map[string]string{
		"momo": ", access_key: access-key", "tiktok-shop": ", app_key: app",
		"hmac": ", header: X-Signature, event: .type", "token": ", event: .type",
	}
	for _, name := range platform.Names() {
		starter := platform.Named(name).Starter
		layers = append(layers, fmt.Sprintf(`
shops: {hoa: {sources: {%[1]s: {platform: %[1]s, secrets: ["secret-of-%[1]s"]%[2]s}}}}
flows:
  %[1]s:
    on: {source: %[1]s, events: [%[3]s]}
    key: %[4]s
    label: %[5]s
    steps: [{name: slip, to: kho, path: /slips, body: .}, {name: book, to: kho, path: /refuse, body: $steps.slip}]
`, name, extra[name], starter.Event, starter.Key, cmp.Or(starter.Label, starter.Key)))
	}
	all := strings.Join(append([]string{"by-phone", "by-name", "by-number"}, platform.Names()...), ", ")
	return append(layers, "shops: {hoa: {flows: ["+all+"]}}")
}

func post(t *testing.T, server *rig.Process, path, secret string, record any) string {
	header := http.Header{"Authorization": {"Bearer " + secret}, "Content-Type": {"application/json"}}
	status, reply, err := rig.Fetch(t.Context(), http.MethodPost, "http://"+server.Hooks+"/hooks/"+path, header, expr.Encode(record))
	require.NoError(t, err)
	require.Equal(t, secret == "wrong", status != http.StatusOK, reply)
	return reply
}

func form(kind, number string) map[string]any {
	return plant(map[string]any{"type": kind, "so": number}).(map[string]any)
}

func TestAViewerFindsNoPersonalData(t *testing.T) {
	t.Parallel()
	site := rig.New(t, append([]string{base}, presets()...)...)
	site.Env = append(site.Env, "ECHO="+echo(t))
	server := site.Serve()
	for _, name := range platform.Names() {
		sample, err := expr.Decode([]byte(platform.Named(name).Starter.Sample))
		require.NoError(t, err)
		site.WriteFile("sample.json", expr.Encode(plant(sample)))
		site.MustRun("send", "hoa", name, "sample.json", "--url", server.Hooks)
	}
	post(t, server, "hoa/forms", "wrong", form("order", "DH-1"))
	var ordered struct{ Event string }
	require.NoError(t, json.Unmarshal([]byte(post(t, server, "hoa/forms", rig.Secret, form("order", "DH-1"))), &ordered))
	post(t, server, "hoa/forms", rig.Secret, form("no flow takes this", "DH-2"))
	post(t, server, "hoa/carrier", rig.Secret+"-2", map[string]any{"OrderCode": "DH-1", "ShipperName": shipper, "x": shipper})
	site.AwaitState("DH-1", "done")
	waited := post(t, server, "hoa/forms?wait=1s", rig.Secret, form("order", "DH-1"))
	edit := form("edit", "DH-1")
	edit["Địa chỉ"], edit["f5"] = "9 Ngõ Zyxlane", "TA ZYXBINH"
	post(t, server, "hoa/forms", rig.Secret, edit)
	dead := site.AwaitRuns("state=dead", len(platform.Names())+1)
	site.Post("/runs/"+dead[0].ID+"/assign", `{"owner": "Lan", "note": "called `+buyer+` on `+phone+`"}`)
	site.Await("the notices", func() bool {
		return site.Channel.Received("approval", "Duyệt DH-1 cho ***") && site.Channel.Received("changed", "DH-1") &&
			site.Channel.Received("dead_letter", "Unknown SKU TRA-X for ***")
	})

	viewer, own := hire(t, site, server, "vy", "viewer", "hoa"), namesIn(t, site, "hoa", "by-number")
	seen := viewer.crawl(t)
	for _, id := range own["runs"] {
		require.Contains(t, seen, "/runs/"+id, "the crawl must reach every order")
	}
	for _, o := range operationsOf(t, site) {
		for _, path := range own.fill(t, o.path) {
			if o.method == http.MethodGet {
				_, seen["GET "+path] = viewer.call(t, o.method, path, "")
			}
		}
	}
	_, seen["refused requests"] = viewer.call(t, http.MethodGet, "/events?rejected=true", "")
	numbered := site.AwaitState("DH-1", "done")
	for _, command := range []string{"status", "runs", "events", "show " + numbered.ID, "show " + dead[0].ID, "events show " + own["events"][0]} {
		seen["motlan "+command] = site.MustRun(strings.Fields(command)...)
	}
	tried := site.MustRun("try", "by-number", "--event", ordered.Event)
	require.Contains(t, tried, "1 rule, none broken", "the rule has seen the real phone")
	seen["motlan try --event"] = tried
	status, metrics := rig.MustFetch(t, http.MethodGet, viewer.origin+"/metrics", "Authorization", "Bearer metrics-token-0123456789")
	require.Equal(t, http.StatusOK, status)
	seen["metrics"], seen["the log"], seen["?wait"] = metrics, server.Log(), waited
	for i, notice := range site.Channel.Notices("") {
		seen[fmt.Sprint("notice ", i)] = notice.Body
	}
	seen["dead letters"] = strings.Join(site.Messages("DEAD_LETTERS"), "\n")
	for place, text := range seen {
		assert.Empty(t, marksIn(text), place)
	}

	t.Run("what is harmless stays", func(t *testing.T) {
		assert.Contains(t, waited, "PX-77")
		for _, text := range []string{"Unknown SKU TRA-X for ***", "#TEST-1", "DHTEST1", "FTTEST1", "DH-1"} {
			assert.Contains(t, seen["GET /runs"], text)
		}
		assert.Contains(t, seen["GET /runs/"+site.Runs("flow=haravan")[0].ID], `"sku":"TRA-SEN-100"`)
		_, found := viewer.call(t, http.MethodGet, "/runs?q=DH-1", "")
		assert.Contains(t, found, numbered.ID)
	})
	t.Run("a search finds nobody", func(t *testing.T) {
		for _, text := range []string{"zyx", phone, "0903 77 11 22", "77 11", citizen} {
			for _, list := range []string{"/runs?q=", "/runs?key=", "/events?q="} {
				_, found := viewer.call(t, http.MethodGet, list+url.QueryEscape(text), "")
				assert.NotContains(t, found, `"id"`, list+text)
			}
		}
	})
	t.Run("metrics need a token", func(t *testing.T) {
		for token, want := range map[string]int{"": 401, viewer.token: 401, rig.AdminToken: 200} {
			status, _ := rig.MustFetch(t, http.MethodGet, viewer.origin+"/metrics", "Authorization", "Bearer "+token)
			assert.Equal(t, want, status)
		}
	})
	t.Run("an operator's reveal finds the marks", func(t *testing.T) {
		operator := hire(t, site, server, "lan", "operator", "hoa")
		for _, id := range own["runs"] {
			status, _ := viewer.call(t, http.MethodPost, "/runs/"+id+"/reveal", "{}")
			assert.Equal(t, http.StatusForbidden, status)
			_, revealed := operator.call(t, http.MethodPost, "/runs/"+id+"/reveal", "{}")
			assert.NotEmpty(t, marksIn(revealed), id)
		}
	})
}
