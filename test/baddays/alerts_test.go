package baddays_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/test/internal/rig"
)

const quickPasses = "watchdog: {every: 100ms}"

func TestRefusedOrdersAndAForgottenPauseRaiseAlerts(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, quickPasses, "server: {max_body: 4KiB}", `
shops:
  hoa-my:
    alerts: {backlog: 200ms}
    sources:
      pos: {platform: haravan, secrets: [the-tills-secret]}`)
	p := site.Serve()
	small, large := standin.NewOrder(1), standin.NewOrder(2)
	large.Note = strings.Repeat("x", 20_000)
	post := func(path, secret string, order standin.Order, chunked bool) int {
		var body io.Reader = strings.NewReader(string(order.Created().Body))
		if chunked {
			body = io.MultiReader(body)
		}
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+p.Hooks+path, body)
		require.NoError(t, err)
		request.Header = standin.Shop{Secret: secret}.Header(order.Created())
		reply, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		return reply.StatusCode
	}
	require.Equal(t, http.StatusRequestEntityTooLarge, post("/hooks/hoa-my/web", "a-guess", large, false))
	require.Equal(t, http.StatusNotFound, post("/hooks/hoa-my/wbe", "a-guess", small, false))

	site.MustRun("pause", "hoa-my", "kho")
	require.Equal(t, http.StatusOK, post("/hooks/hoa-my/web", rig.Secret, small, true))
	site.Await("the pause to be told", func() bool { return site.Channel.Received("paused", "motlan resume hoa-my kho") })
	site.MustRun("resume", "hoa-my", "kho")
	site.Await("its end", func() bool { return site.Channel.Alerted("paused", "resolved") })
	site.RequireOnce(1, 1)
	require.Empty(t, append(site.Channel.Notices("too_large"), site.Channel.Notices("wrong_url")...), "no secret of ours had signed")

	require.Equal(t, http.StatusRequestEntityTooLarge, post("/hooks/hoa-my/web", rig.Secret, large, false))
	require.Equal(t, http.StatusRequestEntityTooLarge, post("/hooks/hoa-my/pos", "the-tills-secret", large, true))
	require.Equal(t, http.StatusNotFound, post("/hooks/hoa-my/wbe", rig.Secret, small, false))
	require.Equal(t, http.StatusNotFound, post("/hook/hoamy/pos", "the-tills-secret", small, false))
	for _, source := range []string{"web", "pos"} {
		site.Await("the alerts of "+source, func() bool {
			return site.Channel.Received("too_large", "Source "+source) && site.Channel.Received("wrong_url", "/hooks/hoa-my/"+source)
		})
	}
}

func TestAPublicURLNeedsSomeoneToTell(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, "server: {public_url: 'http://127.0.0.1:1'}\nwatchdog: {notify: null}\nshops: {hoa-my: {notify: null}}")
	for _, command := range []string{"check", "serve"} {
		said, err := site.Motlan(command)
		require.Error(t, err)
		require.Contains(t, said, "nobody would be told")
		require.Contains(t, said, "notify: [log]")
	}
	site.Configure("watchdog: {notify: [log]}")
	require.NotContains(t, site.MustRun("check"), "sent to nobody")
	site.Serve().Stop()
	require.Empty(t, site.Channel.Notices(""))
}

func TestDoctorConnectsToEachDestinationAndSendsNothing(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, `shops: {hoa-my: {destinations: {books: {type: http, url: "${BOOKS}"}}}}`)
	site.AddWarehouse("BOOKS").Refuse()
	said, err := site.Motlan("doctor", "--listen", site.Serve().Hooks)
	require.Error(t, err)
	require.Contains(t, said, "✓ connect  hoa-my/kho")
	require.Contains(t, said, "✗ connect  hoa-my/books: cannot connect: connection refused")
	require.Empty(t, site.Warehouse.Requests())
}

func TestInitGivesTheShopItsHours(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	site.MustRun("init", "new", "--platform", "haravan")
	text, err := os.ReadFile(filepath.Join(site.Dir, "new", "motlan.yaml"))
	require.NoError(t, err)
	require.Contains(t, string(text), "\n    hours: {mon-sun: 08:00-21:00}")
	site.MustRun("check", "--config", "new/motlan.yaml")
}

func TestADeadLetterKeepsItsEventPastRetention(t *testing.T) {
	t.Parallel()
	source := func(records string) string {
		return `shops: {hoa-my: {sources: {web: {platform: token, secrets: ["${SECRET}"], header: X-Token, records: "` + records + `"}}}}`
	}
	site := rig.New(t, rig.Shop, quickPasses, "retention: {events: 1s}\nnats: {dedup_window: 1s}",
		"flows: {stock-slip: {on: {events: null, updates: null}}}")
	site.Configure(source(".ordres[]"))
	p := site.Serve()
	orders := []standin.Order{standin.NewOrder(1), standin.NewOrder(2)}
	orders[0].Note = strings.Repeat("x", 100_000)
	body, err := json.Marshal(map[string][]standin.Order{"orders": orders})
	require.NoError(t, err)
	status, _, err := rig.Fetch(t.Context(), http.MethodPost, p.Shop("hoa-my").URL, http.Header{"X-Token": {rig.Secret}}, string(body))
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, status)
	dead := site.AwaitRuns("state=dead", 1)[0]
	site.Await("retention", func() bool { return len(site.Messages(bus.Events)) == 0 })

	site.Configure(source(".orders[]"))
	site.MustRun("reload")
	site.MustRun("replay", dead.ID, "--note", "the config is corrected")
	site.RequireOnce(1, 2)
	site.Await("the copy to go", func() bool {
		return !strings.Contains(strings.Join(site.Messages(bus.Meta.Stream()), ""), `"Body"`)
	})
}
