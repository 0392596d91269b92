package firsthour

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// shopConfig has whatever the manual's commands name. An order's note says what befalls it.
const shopConfig = `
version: 1
server: {listen: 127.0.0.1:8080, admin: 127.0.0.1:8081, metrics_token: "${METRICS_TOKEN}"}
nats: {listen: 127.0.0.1:4222}
shops:
  hoa-my:
    sources:
      web: {platform: haravan, secrets: [secret-of-the-web]}
      ghn: {platform: token, secrets: [secret-of-the-carrier]}
      button: {platform: token, secrets: ["${BUTTON_TOKEN}"]}
      evening: {platform: schedule, at: "21:00"}
    destinations:
      kho: {type: http, url: "${KHO_URL}", breaker: off}
      hasty: {type: http, url: "${KHO_URL}", breaker: off, timeout: 200ms, settle: 50ms, retry: {first: 50ms, factor: 1, attempts: 100}}
    flows: [stock-slip, click, report]
flows:
  stock-slip:
    on: {source: web, events: [orders/create]}
    key: .id
    steps:
      - {name: boss, when: .note == "large", approve: {text: Duyệt?}}
      - {name: doubt, when: .note == "doubted", to: hasty, path: '/\(.note)/\(.id)'}
      - {name: slip, to: kho, path: '/\(.note)/\(.id)'}
      - {name: picked, when: .note == "shipped", wait: {source: ghn, key: .ClientOrderCode}}
    reconcile:
      source: {to: kho, path: '/orders?from=\($from)&to=\($to)', items: .orders}
  click:
    on: {source: button}
    key: .id
    steps: [{name: slip, to: kho, path: /slips}]
  report:
    on: {source: evening}
    key: .date
    steps: [{name: tell, to: kho, path: /reports}]
`

// usualWords are what the manual's placeholders and made-up names stand for, unless a scene says otherwise.
var usualWords = map[string]string{
	"SHOP": "hoa-my", "la-sen": "hoa-my", "FLOW": "stock-slip", "SOURCE": "web", "DESTINATION": "kho",
	"SAMPLE": "sample.json", "TEXT": "1001", "DIR": "shop",
}

// scenes put the shop in the state that a command is for. The first that matches is played; most commands need none.
var scenes = []struct {
	command string
	play    func(*shop)
}{
	{`^motlan replay \S+ --record`, func(s *shop) { s.nameRun() }}, // the one that the line before has shown
	{`^motlan (approve|reject) `, func(s *shop) { s.order("large", "class=approval") }},
	{`^motlan confirm |--not-done`, func(s *shop) { s.order("doubted", "class=unknown") }},
	{`--class auth`, func(s *shop) { s.order("unauthorised", "class=auth") }},
	{`^motlan erase SHOP$`, func(s *shop) { s.flags = " --all --dry-run" }},
	{`^motlan (show|replay|dismiss|assign) |^motlan events (show|\d)|--event |--match`, func(s *shop) { s.order("refused", "class=business") }},
	{`^motlan (try|send) `, (*shop).saveSamples},
	{`^motlan poll `, func(s *shop) { s.words["SOURCE"] = "evening" }},
	{`^motlan connectors `, func(s *shop) { s.words["NAME"] = "kiotviet" }},
	{`^motlan init`, func(s *shop) { s.here, s.words["NAME"] = s.TempDir(), "haravan-kiotviet" }},
	{`^motlan user add NAME$`, func(s *shop) { s.words["NAME"], s.flags = "thu", " --role admin" }},
	{`^motlan user set NAME$`, func(s *shop) { s.addUser(); s.flags = " --role admin" }},
	{`^motlan user \w+ NAME`, (*shop).addUser},
	{`^motlan backup `, func(s *shop) { s.words["FILE"] = "shop.backup" }},
	{`^motlan restore `, (*shop).moveToEmptyFolder},
	{`--not-moved`, func(s *shop) { s.run(0, "motlan pause hoa-my"); s.run(0, "motlan backup moved.backup --shop hoa-my") }},
}

// A shop is a running Motlan on which the manual's commands are typed.
type shop struct {
	*user
	orders, users int
	// For the next command: the folder that it is typed in, the flags that its synopsis leaves out, and what its words stand for.
	here, flags string
	words       map[string]string
}

func openShop(t *testing.T) *shop {
	s := &shop{user: newUser(t), orders: 1000}
	s.env = []string{"KHO_URL=" + failingOnce(t), "BUTTON_TOKEN=secret-of-the-button", "METRICS_TOKEN=secret-of-prometheus", "EDITOR=true"}
	s.write("motlan.yaml", s.ports.Replace(shopConfig))
	s.await(s.terminal("motlan serve"), "… ready …")
	return s
}

// failingOnce stands in for a warehouse that fails the first call for an order, as the order's note says.
func failingOnce(t *testing.T) (url string) {
	var called sync.Map
	statuses := map[string]int{"refused": http.StatusUnprocessableEntity, "unauthorised": http.StatusUnauthorized, "doubted": http.StatusInternalServerError}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		note, _, _ := strings.Cut(r.URL.Path[1:], "/")
		if _, again := called.LoadOrStore(r.URL.Path, true); !again && statuses[note] != 0 {
			w.WriteHeader(statuses[note])
		}
		_, _ = io.WriteString(w, `{"orders": []}`)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

var (
	word = regexp.MustCompile(`[\w-]+`)
	// synopsis takes the marks out of such as "try FLOW SAMPLE..." and "confirm [RUN]".
	synopsis = strings.NewReplacer("[", "", "]", "", "...", "", "/var/backups/motlan/", "")
)

// enter plays a command's scene and types it. It leaves the shop ready for any other.
func (s *shop) enter(command string) (typed string, code int, output string) {
	s.here, s.flags, s.words = s.dir, "", maps.Clone(usualWords)
	for _, scene := range scenes {
		if regexp.MustCompile(scene.command).MatchString(command) {
			scene.play(s)
			break
		}
	}
	typed = word.ReplaceAllStringFunc(s.ports.Replace(synopsis.Replace(command))+s.flags, func(word string) string {
		if meant, found := s.words[word]; found {
			return meant
		}
		return word
	})
	code, output = s.script(s.here, typed)
	if code == 0 && strings.Contains(command, "--moving") {
		s.run(0, "motlan resume hoa-my --not-moved")
	} else if code == 0 && strings.HasPrefix(command, "motlan pause") {
		s.run(0, "motlan resume --all")
	}
	s.awaitAnswer("http://127.0.0.1:8080/readyz", "") // an erasure restarts the store
	return typed, code, output
}

func (s *shop) awaitAnswer(url, holding string) {
	header := http.Header{"Authorization": {"Bearer " + strings.TrimSpace(s.read("data/admin.token"))}}
	rig.Await(s, patience, url, func() bool {
		status, reply, err := rig.Fetch(s.Context(), http.MethodGet, s.ports.Replace(url), header, "")
		return err == nil && status == http.StatusOK && strings.Contains(reply, holding)
	})
}

func (s *shop) body(note, more string) string {
	return fmt.Sprintf(`{"id": %d, "note": %q, "phone": "0903771122"%s}`, s.orders, note, more)
}

// order sends a new one, and waits until its run matches a filter of the API.
func (s *shop) order(note, filter string) {
	s.orders++
	sender := standin.Shop{URL: s.ports.Replace("http://127.0.0.1:8080/hooks/hoa-my/web"), Secret: "secret-of-the-web"}
	receipt, err := sender.Send(s.Context(), standin.Webhook{Topic: "orders/create", Body: []byte(s.body(note, ""))})
	require.NoError(s, err)
	require.Equal(s, http.StatusOK, receipt.Status)
	s.words["ID"] = receipt.Event
	s.awaitAnswer(fmt.Sprintf("http://127.0.0.1:8081/api/v1/runs?key=%d&%s", s.orders, filter), "hoa-my_stock-slip_")
	s.nameRun()
}

func (s *shop) nameRun() {
	for _, word := range []string{"RUN", "KEY", "1234", "DN-TEST-1"} {
		s.words[word] = strconv.Itoa(s.orders)
	}
}

func (s *shop) saveSamples() {
	s.orders++
	s.words["FILE"] = "sample.json"
	s.write("sample.json", s.body("shipped", `, "updated_at": "2027-01-05T02:00:00Z"`))
	s.write("order.json", s.read("sample.json"))
	s.write("edited.json", s.body("shipped", `, "updated_at": "2027-01-05T03:00:00Z", "total_price": 5`))
	s.write("cancelled.json", s.body("shipped", `, "updated_at": "2027-01-05T04:00:00Z", "cancelled_at": "2027-01-05T04:00:00Z"`))
	s.write("picked.json", fmt.Sprintf(`{"ClientOrderCode": "%d"}`, s.orders))
}

func (s *shop) addUser() {
	s.users++
	s.words["NAME"] = fmt.Sprint("user-", s.users)
	s.run(0, "motlan user add "+s.words["NAME"]+" --role viewer --shops hoa-my")
}

// moveToEmptyFolder makes a stopped installation with a backup of this one beside it.
func (s *shop) moveToEmptyFolder() {
	s.here, s.words["FILE"] = s.TempDir(), "monday.backup"
	require.NoError(s, os.WriteFile(filepath.Join(s.here, "motlan.yaml"), []byte(s.read("motlan.yaml")), 0o600))
	s.run(0, "motlan backup '"+filepath.Join(s.here, "monday.backup")+"'")
}
