package faults_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/test/internal/rig"
)

const formType = "application/x-www-form-urlencoded"

// fromPlatform is a layer that puts hoa-my's source on a platform, and has its flow write a body for each key.
func fromPlatform(name, events, key, body string) string {
	return fmt.Sprintf(`{shops: {hoa-my: {sources: {web: {platform: %s}}}}, flows: {stock-slip: {
  on: {events: %s, updates: null}, key: '%s', label: null, cancel_when: null,
  steps: [{name: slip, to: kho, path: /slips, body: '%s'}]}}}`, name, events, key, body)
}

// postAs signs an event as a platform does, adds pairs of headers, and returns the status of the answer.
func postAs(t *testing.T, url, name string, e platform.Event, headers ...string) int {
	t.Helper()
	signed := platform.Sign(&config.Source{Platform: name, Secrets: []config.Secret{rig.Secret}}, e, time.Now())
	for pair := range slices.Chunk(headers, 2) {
		signed.Header.Set(pair[0], pair[1])
	}
	status, _, err := rig.Fetch(t.Context(), http.MethodPost, url, signed.Header, string(signed.Body))
	require.NoError(t, err)
	return status
}

func eventOf(eventType, body string) platform.Event {
	return platform.Event{Type: eventType, Body: []byte(body)}
}

func TestFormsAreReadAsTheyAreSent(t *testing.T) {
	t.Parallel()
	const latin = formType + "; charset=windows-1252"
	site := rig.New(t, rig.Shop, fromPlatform("token", "null", ".id", `{order: .id, got: (.data // .tag // .note // null)}`))
	url := site.Serve().Shop("hoa-my").URL
	for _, c := range []struct{ name, contentType, body, want string }{
		{"charset", latin, "id=CAF%C9", `{"got":null,"order":"CAFÉ"}`},
		{"a key that would merge", latin, "id=CAF%C8", `{"got":null,"order":"CAFÈ"}`},
		{"labelled JSON", "application/json; charset=windows-1252", `{"id":"Đề"}`, `{"got":null,"order":"Đề"}`},
		{"bare signs", formType, "id=1&note=a;b+50%", `{"got":"a;b 50%","order":"1"}`},
		{"nested", formType, "id=2&data[items][10][sku]=B&data[items][9][sku]=A", `{"got":{"items":[{"sku":"A"},{"sku":"B"}]},"order":"2"}`},
		{"list", formType, "id=3&tag[]=a", `{"got":["a"],"order":"3"}`},
		{"multipart", "multipart/form-data; boundary=B", "--B\r\nContent-Disposition: form-data; name=\"id\"\r\n\r\n4\r\n--B--\r\n",
			`{"got":null,"order":"4"}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			before := len(bodiesPosted(site))
			postAs(t, url+"?wait=1m", "token", platform.Event{ContentType: c.contentType, Body: []byte(c.body)})
			require.Equal(t, []string{c.want}, bodiesPosted(site)[before:])
		})
	}
	t.Run("JSON in another charset", func(t *testing.T) {
		before := len(bodiesPosted(site))
		postAs(t, url+"?wait=1m", "token", platform.Event{ContentType: "application/json; charset=cp1252", Body: []byte("{\"id\":\"J\xc9\"}")})
		require.Len(t, bodiesPosted(site), before)
		require.Contains(t, site.AwaitRuns("state=dead", 1)[0].Reason, "charset cp1252 and is not UTF-8")
	})
	t.Run("try, send and rerun", func(t *testing.T) {
		site.WriteFile("form.txt", "id=TH%C9&tag[]=%E0\n")
		printed, err := site.Motlan("try", "stock-slip", "form.txt", "--content-type", latin)
		require.NoError(t, err, printed)
		require.Contains(t, printed, "THÉ")
		printed, err = site.Motlan("send", "hoa-my", "web", "form.txt", "--content-type", latin, "--url", url+"?wait=1m")
		require.NoError(t, err, printed)
		require.Contains(t, bodiesPosted(site), `{"got":["à"],"order":"THÉ"}`)
		require.Contains(t, site.Post("/shops/hoa-my/flows/stock-slip/rerun", `{"since": "1h"}`), `"keys":[]`)
	})
}

func TestARecordWhoseGarbledKeyHasARunGoesToAPerson(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, fromPlatform("token", "null", ".id", `{order: .id}`), `flows: {stock-slip: {show: [.id]}}`)
	url := site.Serve().Shop("hoa-my").URL + "?wait=1m"
	storeAsSent(t, site, 1, "CAF\ufffd", nil) // as format 1 read CAFÉ
	postAs(t, url, "token", platform.Event{ContentType: formType + "; charset=windows-1252", Body: []byte("id=CAF%C8")})
	dead := site.AwaitState("CAFÈ", "dead")
	require.Contains(t, dead.Reason, "garbled key")
	require.Empty(t, bodiesPosted(site))

	site.Post("/runs/"+dead.ID+"/replay", `{"note": "it is not in the warehouse"}`)
	site.AwaitState("CAFÈ", "done")
	require.Equal(t, []string{`{"order":"CAFÈ"}`}, bodiesPosted(site))
}

func TestEachErrorFromWooCommerceIsADeadLetter(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, fromPlatform("woocommerce", "[order.created]", ".id", `{order: .id}`),
		`flows: {stock-slip: {when: '.status == "processing"'}}`)
	url := site.Serve().Shop("hoa-my").URL
	for range 3 {
		postAs(t, url, "woocommerce", eventOf("order.created",
			`{"code":"woocommerce_rest_cannot_view","message":"Sorry, you cannot view this resource.","data":{"status":401}}`))
	}
	for _, dead := range site.AwaitRuns("state=dead", 3) {
		require.Contains(t, dead.Reason, "woocommerce_rest_cannot_view")
	}
	require.Empty(t, bodiesPosted(site))
}

func TestTheTestButtonMakesNoSlip(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ events, header string }{
		"haravan": {"[orders/create]", "X-Haravan-Test"}, "shopify": {`["*"]`, "X-Shopify-Test"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := rig.New(t, rig.Shop, fromPlatform(name, c.events, ".id", `{order: .id, real}`))
			url := site.Serve().Shop("hoa-my").URL
			postAs(t, url, name, eventOf("orders/create", `{"id": 1001, "real": false}`), c.header, "true")
			postAs(t, url, name, eventOf("orders/create", `{"id": 1001, "real": true}`))
			site.AwaitState("1001", "done")
			require.Equal(t, []string{`{"order":1001,"real":true}`}, bodiesPosted(site))
		})
	}
}

func TestAnotherStoresWebhookIsRefused(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, fromPlatform("shopify", "[orders/create]", ".id", `{order: .id, shop: $shop}`),
		`shops: {an-nhien: {sources: {web: {platform: shopify, secrets: ["${SECRET}"]}}, flows: [stock-slip],
  destinations: {kho: {type: http, url: "${WAREHOUSE}"}}}}`)
	printed, err := site.Motlan("check")
	require.Error(t, err, printed)
	require.Contains(t, printed, "add `store: ID`")

	site.Configure(`shops: {hoa-my: {sources: {web: {store: a.myshopify.com}}}, an-nhien: {sources: {web: {store: b.myshopify.com}}}}`)
	process := site.Serve()
	fromB := func(shop string) int {
		return postAs(t, process.Shop(shop).URL, "shopify", eventOf("orders/create", `{"id": 7}`), "X-Shopify-Shop-Domain", "b.myshopify.com")
	}
	require.Equal(t, http.StatusUnauthorized, fromB("hoa-my"))
	require.Contains(t, site.Post("/shops/hoa-my/sources/web/reverify", "{}"), `"admitted":0`)
	require.Equal(t, http.StatusOK, fromB("an-nhien"))
	site.AwaitState("7", "done")
	require.Equal(t, []string{`{"order":7,"shop":"an-nhien"}`}, bodiesPosted(site))
}

func TestKiotVietsDeletionsComeInEitherForm(t *testing.T) {
	t.Parallel()
	const enveloped = `{"Id": "n", "Notifications": [{"Action": "product.delete.500123", "Data": [4, 5]}]}`
	site := rig.New(t, rig.Shop, fromPlatform("kiotviet", "[delete]", ".RemoveId", `.`), `{
  shops: {hoa-my: {flows: [stock-slip, products]}},
  flows: {products: {on: {source: web, events: [product.delete]}, key: .RemoveId,
  steps: [{name: hide, to: kho, path: /hidden, body: .RemoveId}]}}}`)
	url := site.Serve().Shop("hoa-my").URL
	postAs(t, url, "kiotviet", eventOf("", enveloped))
	postAs(t, url, "kiotviet", eventOf("", `{"RemoveId": [6]}`))
	site.AwaitRuns("state=done", 3)
	require.ElementsMatch(t, []string{`{"RemoveId":[4,5]}`, `{"RemoveId":[6]}`, `[4,5]`}, bodiesPosted(site))
}

// initFor replaces a site's config with the one that `motlan init` writes, on free ports and with the site's warehouse.
func initFor(t *testing.T, name string) *rig.Site {
	site := rig.New(t)
	require.NoError(t, os.Remove(filepath.Join(site.Dir, "motlan.yaml")))
	site.MustRun("init", "--platform", name)
	site.WriteFile("motlan.yaml", strings.NewReplacer(":8080", ":0", ":4222", ":0",
		"admin: 127.0.0.1:8081", "admin: 127.0.0.1:0\n  admin_token: ${ADMIN_TOKEN}").Replace(fileOf(t, site, "motlan.yaml")))
	site.Env = append(site.Env, "WEBHOOK_SECRET="+rig.Secret, "WAREHOUSE_URL="+site.Warehouse.URL, "ALERT_URL="+site.Channel.URL)
	return site
}

func fileOf(t *testing.T, site *rig.Site, name string) string {
	text, err := os.ReadFile(filepath.Join(site.Dir, name))
	require.NoError(t, err)
	return string(text)
}

func TestInitsFlowSendsWhatIsLeft(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ key, body, want string }{
		"shopify": {"7", `{"id": 7, "name": "#7", "line_items": [{"sku": "A", "quantity": 3, "current_quantity": 1},
			{"sku": "B", "quantity": 2, "current_quantity": 0}, {"sku": "C", "quantity": 4}]}`,
			`{"items":[{"quantity":1,"sku":"A"},{"quantity":4,"sku":"C"}],"order":7}`},
		"stripe": {"pi_7", `{"id": "evt_7", "type": "payment_intent.succeeded",
			"data": {"object": {"id": "pi_7", "amount": 500, "amount_received": 300}}}`, `{"amount":300,"order":"pi_7"}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := initFor(t, name)
			postAs(t, site.Serve().Shop("my-shop").URL, name, eventOf("orders/create", c.body))
			site.AwaitState(c.key, "done")
			require.Equal(t, []string{c.want}, bodiesPosted(site))
		})
	}
}

func TestInitsSampleIsNoRealOrder(t *testing.T) {
	t.Parallel()
	site := initFor(t, "haravan")
	url := site.Serve().Shop("my-shop").URL
	var order map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(fileOf(t, site, "sample.json")), &order))
	postAs(t, url, "haravan", eventOf("orders/create", fileOf(t, site, "sample.json")))
	postAs(t, url, "haravan", eventOf("orders/create", `{"id": 1001, "name": "#1001", "line_items": [{"sku": "REAL", "quantity": 1}]}`))
	site.AwaitState(string(order["id"]), "done")
	site.AwaitState("1001", "done")
	require.Contains(t, bodiesPosted(site), `{"items":[{"quantity":1,"sku":"REAL"}],"order":1001}`)
}

func TestWooCommercesTwoTrapsAreNamed(t *testing.T) {
	t.Parallel()
	started := initFor(t, "woocommerce")
	require.Contains(t, fileOf(t, started, "motlan.yaml"), "\n    reconcile:")
	started.WriteFile("motlan.yaml", strings.Replace(fileOf(t, started, "motlan.yaml"), "    reconcile:", "    # reconcile:", 1))
	started.Env = append(started.Env, "WEBHOOK_SECRET=tom&jerry")
	printed := started.MustRun("check")
	require.Contains(t, printed, "never resends")
	require.Contains(t, printed, "alters & < >")
	require.NotContains(t, printed, "jerry")
}
