package firsthour

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/drill"
	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination/email"
)

func (u *user) drill(wantCode int, args string) (result drill.Result, failed []int) {
	u.Helper()
	require.NoError(u, json.NewDecoder(strings.NewReader(u.run(wantCode, "motlan drill --json "+args))).Decode(&result))
	for _, failure := range result.Failures {
		if !failure.Passed {
			failed = append(failed, failure.Number)
		}
	}
	return result, failed
}

func TestDrillFailsACarelessFlowAndSaysWhy(t *testing.T) {
	for name, c := range map[string]struct {
		old, replacement string
		failed           []int
		why              string
	}{
		"attempt":    {"key: .id", "key: '[.id, .Attempt // 0]'", []int{1, 2}, "depends on the delivery"},
		"no retry":   {"type: http", "type: http\n        retry: {attempts: 1}", []int{3}, "gave up after 1 attempts"},
		"nobody":     {"notify: [team]", "", []int{4, 6}, "nobody would be told"},
		"no silence": {"platform: haravan", "platform: haravan\n        silence: off", []int{6}, "silence: off"},
	} {
		t.Run(name, func(t *testing.T) {
			u := started(t, "")
			u.edit("motlan.yaml", c.old, c.replacement)
			result, failed := u.drill(1, "stock-slip sample.json")
			require.Equal(t, c.failed, failed, result)
			require.Contains(t, result.Failures[failed[0]-1].Why, c.why)
			kept, _ := u.drill(1, "--last")
			require.Equal(t, result, kept)
		})
	}
}

func TestDrillPassesAFlowWhoseKeyIsTheDelivery(t *testing.T) {
	u := started(t, "")
	u.edit("motlan.yaml", "key: .id", "key: $event.id\n    per_delivery: true")
	result, failed := u.drill(0, "stock-slip sample.json")
	require.Empty(t, failed, result)
}

// everyKind names one server, which the test owns, wherever a config can name any.
const everyKind = `
version: 1
nats: {url: "nats://%[1]s"}
watchdog: {notify: [slack], heartbeat: "http://%[1]s/beat", every: 50ms}
channels:
  slack: {type: slack, url: "http://%[1]s/slack"}
  lark: {type: lark, url: "http://%[1]s/lark", secret: lark-secret}
  bot: {type: telegram, url: "http://%[1]s", token: bot-token, chat: "1"}
  office: {type: email, host: 127.0.0.1, port: %[2]d, username: me, password: mail-secret, from: me@example.vn}
shops:
  sen:
    mail: office
    hours: {mon: 03:00-03:01}
    sources: {web: {platform: haravan, secrets: [web-secret], api: {url: "http://%[1]s", token: api-token}}}
    destinations:
      kho:
        type: http
        url: http://%[1]s
        success: .ok
        replies: [{status: 200, outcome: failed}]
        rate: 1/h
        login: {url: "http://%[1]s/login", token: .jwt}
      bank:
        type: http
        url: http://%[1]s
        idempotency: {}
        oauth2: {token_url: "http://%[1]s/token", client_id: me, client_secret: oauth-secret}
      model: {type: ai, url: "http://%[1]s/v1", model: small}
    flows: [all]
flows:
  all:
    on: {source: web, events: [orders/create]}
    key: '[$shop, .id]'
    creator: '"lan@example.vn"'
    reconcile: {}
    steps:
      - {name: read, to: model, prompt: Count, input: .id, schema: {type: object, required: [n]}, example: {n: 2}}
      - {name: stock, to: kho, method: GET, each: ".line_items[]", path: '/stock/\($item.sku)', example: {bin: A}}
      - name: slip
        to: kho
        path: '/bins/\($steps.stock[0].bin)/\($steps.read.n)'
        lookup: {method: POST, path: /find, body: {order: .id}, found: .rows}
        example: {id: PK-1}
      - {name: pay, to: bank, path: '/pay/\($steps.slip.id)'}
      - {name: never, to: bank, when: "false"}
      - {name: tell, to: bot, text: Done, repeatable: true}
      - {name: shout, to: lark, text: Done}
      - {name: mail, to: office, recipients: '"lan@example.vn"', subject: Done, text: Done}
`

func TestDrillStandsInForEveryKindAndCallsNothingReal(t *testing.T) {
	u := started(t, "")
	var connections atomic.Int32
	outside := httptest.NewUnstartedServer(http.NotFoundHandler())
	outside.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	outside.Start()
	defer outside.Close()
	address := outside.Listener.Addr().(*net.TCPAddr)
	u.write("motlan.yaml", fmt.Sprintf(everyKind, address, address.Port))
	u.env = []string{"HTTP_PROXY=" + outside.URL, "HTTPS_PROXY=" + outside.URL}

	result, _ := u.drill(0, "all sample.json")
	require.Equal(t, map[string]int{"slip": 1, "pay": 1, "tell": 1, "shout": 1, "mail": 1}, result.Failures[1].Writes)
	require.Equal(t, "[{read read} {stock read} {slip lookup} {pay key} {never not_reached} {tell repeat} "+
		"{shout person} {mail person}]", fmt.Sprint(result.LostReplies))
	require.Zero(t, connections.Load())
}

func TestDrillCountsEachRecordOfABatch(t *testing.T) {
	u := started(t, "--platform kiotviet")
	const order = `{"Id": 7, "StatusValue": "Đã xác nhận", "OrderDetails": [{"ProductCode": "A", "Quantity": 1}]},`
	u.edit("sample.json", `"Data": [`, `"Data": [`+order+order)
	result, _ := u.drill(0, "stock-slip sample.json")
	require.Equal(t, map[string]int{"slip": 2}, result.Failures[0].Writes)
	require.Contains(t, result.Changes[0].Why, "the same key")

	u.edit("sample.json", order, "")
	result, _ = u.drill(0, "stock-slip sample.json")
	require.Equal(t, "7 [{slip amended}]", stepsOf(result)[0])
}

func TestDoctorTriesLoginsAndWritesNothing(t *testing.T) {
	u := started(t, "")
	kho, office := &standin.Step{}, &standin.Step{}
	url, stop, err := kho.OpenHTTP()
	require.NoError(t, err)
	defer stop()
	mail := &config.Destination{Driver: email.Driver}
	stopMail, err := office.Open(mail)
	require.NoError(t, err)
	defer stopMail()
	u.edit("motlan.yaml", "channels:\n", fmt.Sprintf(`channels:
  office: {type: email, host: 127.0.0.1, port: %d, tls: none, from: me@example.vn}
  bank: {type: http, url: "%[2]s", oauth2: {token_url: "%[2]s/token", client_id: me, client_secret: oauth-secret}}
  books: {type: http, url: "%[2]s", login: {url: "%[2]s/token", token: .access_token}}
`, mail.Port, url))

	warehouse := u.terminal("motlan demo --warehouse")
	u.await(warehouse, "A pretend warehouse …")
	u.shows(t, u.run(3, "motlan doctor --chats"), []string{
		"  ✗ service  receiver: …", "  ✓ login    bank", "  ✓ login    books", "  ✓ login    office", "  ✓ alert    team",
	})
	u.await(warehouse, "alert (test): …")

	u.edit("motlan.yaml", "token: .access_token", "token: .jwt")
	u.edit("motlan.yaml", "tls: none", "tls: starttls")
	u.shows(t, u.run(1, "motlan doctor"), []string{"  ✗ login    books: … gives no token", "  ✗ login    office: … STARTTLS …"})
	require.Zero(t, kho.Tally().Calls+office.Tally().Calls)
	require.NotContains(t, warehouse(), "slip PK")
}
