package console_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/history"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func (f *fixture) clientOf(v *visitor) api.Client {
	return api.Client{Address: f.Address, Token: strings.TrimPrefix(v.token, "Bearer ")}
}

// told lists a history's entries as "shop: text [changed keys]".
func (f *fixture) told(c api.Client, q api.HistoryQuery) (lines []string) {
	list, err := c.History(f.Context(), q)
	require.NoError(f, err)
	for _, e := range list.Entries {
		line := e.Shop + ": " + e.Text
		for _, change := range e.Changes {
			line += " [" + change.Path + "]"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestTheInboxIsNotClearWhileSomethingIsWrong(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	lan, ctx := f.hire("Lan", "operator", "hoa"), t.Context()
	lan.get("/language/en")
	shows := func(text, button string) {
		page := lan.get("/inbox").text
		require.NotContains(t, page, "All clear")
		require.Contains(t, page, text)
		require.Contains(t, page, button)
	}
	isClear := func() { require.Contains(t, lan.get("/inbox").text, "All clear") }
	_, err := f.PauseShop(ctx, "mai", api.PauseShop{})
	require.NoError(t, err)
	isClear()

	lan.post("/shops/hoa/destinations/kho/pause", url.Values{"note": {"call 0912345678"}})
	shows("“kho” is paused", "/shops/hoa/destinations/kho/resume")
	require.NotContains(t, lan.get("/inbox").text+lan.get("/history").text, "0912345678")
	lan.post("/shops/hoa/destinations/kho/resume", nil)
	isClear()

	require.NoError(t, intake.StoreRejection(ctx, f.Bus, intake.Rejection{Shop: "hoa", Source: "web", Reason: "a bad token"}, 1<<20))
	shows("1 request is kept", "/shops/hoa/sources/web/reverify")
	require.Contains(t, lan.get("/shops/hoa").text, "a bad token")
	lan.post("/shops/hoa/sources/web/discard", nil)
	isClear()

	alerts, err := f.Bus.Store(ctx, bus.Alerts)
	require.NoError(t, err)
	memo := &pb.Memo{Alert: &pb.Alert{Kind: "silence", Shop: "hoa", Title: "It is quiet"}}
	_, err = kv.Table[*pb.Memo]{Store: alerts}.Swap(ctx, "alert.hoa.silence.web", memo, 0)
	require.NoError(t, err)
	shows("It is quiet", "/shops/hoa")
}

func TestShopsAreListedWorstFirst(t *testing.T) {
	t.Parallel()
	f := setUp(t, "shops:\n", "shops:\n  an: {extends: base}\n  ba: {extends: base}\n  ca: {extends: base}\n")
	f.answer(f.answer(f.deliver("an", `{"id": 1}`), written), written)
	f.answer(f.deliver("ba", `{"id": 1}`), refused)
	f.deliver("hoa", `{"id": 1}`)
	f.deliver("hoa", `{"id": 2}`)
	_, err := f.PauseShop(t.Context(), "hoa", api.PauseShop{})
	require.NoError(t, err)
	f.answer(f.deliver("mai", `{"id": 1}`), run.Reply{Outcome: run.Auth, Status: 401, Reason: phrase.Verbatim("expired")})

	troubled, healthy := f.status().Triage()
	var rows []string
	for _, s := range append(troubled, healthy...) {
		rows = append(rows, fmt.Sprint(s.Shop, " ", s.OrdersToday, s.Waiting, s.AwaitingPerson, s.LastHeard.IsZero(), s.Healthy()))
	}
	require.Equal(t, []string{
		"mai 1 0 1 false false", "hoa 2 2 0 false false", "ba 1 0 1 false false", "ca 0 0 0 true false", "an 1 0 0 false true",
	}, rows)
	one, err := f.StatusOf(t.Context(), api.StatusQuery{Shop: "ba"})
	require.NoError(t, err)
	require.Equal(t, [2]int{1, 1}, [2]int{len(one.Shops), one.AwaitingPerson})
	_, err = f.StatusOf(t.Context(), api.StatusQuery{Shop: "nobody"})
	requireRefusal(t, err, http.StatusNotFound, "nobody")
}

func TestTheHistorySaysWhoDidWhatWithinEachUsersShops(t *testing.T) {
	t.Parallel()
	f, ctx := setUp(t), t.Context()
	lan, id := f.clientOf(f.hire("Lan", "operator", "hoa")), f.answer(f.order(1), refused)
	first := f.Config.Get().ID()
	_, err := lan.Dismiss(ctx, id, api.Grounds{})
	require.NoError(t, err)
	_, err = lan.Runs(ctx, api.RunQuery{Q: "0912345678"})
	require.NoError(t, err)
	_, err = f.PauseShop(ctx, "mai", api.PauseShop{})
	require.NoError(t, err)
	f.reload = func(bool) error {
		f.edit("path: /slips", "path: /other", "mai: {extends: base}", "mai: {extends: base, name: Mai}")
		return nil
	}
	done, err := f.Client.Reload(ctx, api.Reload{})
	require.NoError(t, err)
	require.Len(t, done.Changes, 2)
	require.NotEqual(t, first, done.Config)
	f.reload = func(bool) error { return errors.New("a bad file") }
	_, err = f.Client.Reload(ctx, api.Reload{})
	require.Error(t, err)

	own := []string{": Thuỷ reloaded the config [flows.slip.steps.write.path]", "hoa: Lan dismissed it", ": Motlan started with a new config"}
	require.Equal(t, own, f.told(lan, api.HistoryQuery{}))
	require.Equal(t, own, f.told(f.Client, api.HistoryQuery{Shop: "hoa"}))
	require.Empty(t, f.told(lan, api.HistoryQuery{Shop: "mai"}))
	require.Empty(t, f.told(lan, api.HistoryQuery{Kind: "user"}))
	require.Subset(t, f.told(f.Client, api.HistoryQuery{}), []string{
		": Thuỷ reloaded the config [flows.slip.steps.write.path] [shops.mai.name]", "mai: Thuỷ paused the whole shop",
		": Lan searched by a buyer's phone or email. Found: 0", ": Thuỷ added the user Lan",
	})
	require.Equal(t, []string{first}, f.show(id).Configs)
	require.Equal(t, []string{done.Config}, f.show(f.order(2)).Configs)
	require.Equal(t, own[2:], f.told(lan, api.HistoryQuery{Config: first}))

	f.reload = func(bool) error { f.edit("  hoa: {extends: base}\n", ""); return nil }
	done, err = f.Client.Reload(ctx, api.Reload{Force: true})
	require.NoError(t, err)
	require.Equal(t, []string{"Lan"}, done.UsersWithoutShop)
}

func TestTheHistoryIsPagedPastOtherShopsEntries(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	for i := range 45 {
		topic := history.Topic{Shop: "mai", Kind: history.Search}
		if i%11 == 0 {
			topic.Shop = "hoa"
		}
		require.NoError(t, history.Add(t.Context(), f.Bus, topic, &pb.HistoryEntry{Action: "search", Count: uint32(i)}))
	}
	var pages [][]int
	for q := (api.HistoryQuery{Shop: "hoa", Kind: "search", Page: api.Page{Limit: 2}}); pages == nil || q.Cursor != ""; {
		list, err := f.History(t.Context(), q)
		require.NoError(t, err)
		var counts []int
		for _, e := range list.Entries {
			counts = append(counts, e.Count)
		}
		pages, q.Cursor = append(pages, counts), list.Next
	}
	require.Equal(t, [][]int{{44, 33}, {22, 11}, {0}}, pages)
}

func TestAUserOfManyShopsSeesOnlyThose(t *testing.T) {
	t.Parallel()
	shops, more := []string{"hoa"}, ""
	for i := range 9 {
		shops, more = append(shops, fmt.Sprint("shop-", i)), more+fmt.Sprintf("  shop-%d: {extends: base}\n", i)
	}
	f := setUp(t, "shops:\n", "shops:\n"+more)
	for i, shop := range []string{"hoa", "mai", "shop-8"} {
		f.deliver(shop, fmt.Sprintf(`{"id": %d}`, i))
	}
	f.Client = f.clientOf(f.hire("Lan", "viewer", shops...))
	require.Equal(t, []string{"2", "0"}, f.keys(api.RunQuery{}))
}
