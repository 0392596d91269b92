package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// everyKindOfStep asks about orders 1 and 6, and waits for order 2's parcel. All orders have one buyer.
const everyKindOfStep = `
shops:
  hoa-my: {sources: {ghn: {platform: token, secrets: [carrier-secret]}}}
  an-nhien: {sources: {ghn: {platform: token, secrets: [other-carrier-secret]}}}
flows:
  stock-slip:
    steps:
      - {name: agreed, approve: {text: "Send it?"}, when: .id == 1 or .id == 6}
      - {name: buyer, once: .customer.phone, to: kho, path: /buyers, body: {order: .id}}
      - {name: slip, to: kho, path: /slips, body: {order: .id}}
      - {name: picked, wait: {source: ghn, key: .order}, when: .id == 2}
      - {name: lines, each: '.line_items[]', item_key: $item.sku, to: kho, path: /lines, body: {order: .id, sku: $item.sku}}
`

func reportPicked(t *testing.T, site *rig.Site, order int) {
	status, answer, err := rig.Fetch(t.Context(), http.MethodPost, strings.TrimSuffix(site.Shop("hoa-my").URL, "web")+"ghn",
		http.Header{"Authorization": {"Bearer carrier-secret"}}, fmt.Sprintf(`{"order": %d}`, order))
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, status, answer)
}

func awaitWait(site *rig.Site, key, kind string) (r rig.Run) {
	site.Await("the wait of "+key, func() bool { r = site.AwaitState(key, "waiting"); return r.WaitsFor == kind })
	return r
}

func TestAMoveKeepsWhereEachRunStandsAndSurvivesBeingCutShort(t *testing.T) {
	from, to, file := twoInstallations(t, everyKindOfStep)
	warehouse := from.Warehouse
	warehouse.Follow(func(r standin.Request) standin.Fault {
		switch {
		case r.Book == "slips" && r.Order == "3":
			return standin.Reset
		case r.Book == "lines" && r.Order == "4" && r.Nth == 2:
			return standin.Status(http.StatusUnprocessableEntity)
		}
		return nil
	})
	from.Configure(rig.Kho("timeout: 2s"))
	from.Serve()
	twoLines := standin.NewOrder(4)
	twoLines.Items = append(twoLines.Items, standin.Item{SKU: "SON-02", Quantity: 1})
	from.SendOrders("hoa-my", 1, 3)
	from.Send(twoLines.Created())
	from.Send(twoLines.Created()) // a copy, for the monthly report
	from.SendOrders("hoa-my", 6, 6)
	to.Serve()
	to.MustRun("pause", "hoa-my")
	awaitWait(from, "2", "event")
	from.AwaitRuns("state=dead", 2)
	from.MustRun("pause", "hoa-my")
	from.MustRun("approve", awaitWait(from, "6", "person").ID)
	from.Await("the count of copies", func() bool { return strings.Contains(from.MustRun("report", "hoa-my"), "Copies stopped: 1") })
	from.MustRun("backup", file, "--shop", "hoa-my")

	reportPicked(t, to, 2)
	to.SendOrders("hoa-my", 5, 6)
	to.MustRun("reject", awaitWait(to, "6", "person").ID)

	environment := to.Env
	to.Env = append(slices.Clip(to.Env), "TMPDIR="+file+".absent")
	requireRefusal(t, to, "has not finished", "restore", file, "--shop", "hoa-my")
	to.Env = environment
	requireRefusal(t, to, "has not finished", "resume", "hoa-my")
	requireRefusal(t, to, "has not finished", "resume", "hoa-my", "kho")
	requireRefusal(t, to, "has not finished", "replay", to.AwaitRuns("key=5", 1)[0].ID)
	require.Contains(t, to.MustRun("resume", "--all"), "hoa-my stays paused")
	const restored = "Restored hoa-my with 5 events, and applied 3 events"
	require.Contains(t, to.MustRun("restore", file, "--shop", "hoa-my"), restored)
	undoLastWriteOfRestore(t, to)
	require.Contains(t, to.MustRun("restore", file, "--shop", "hoa-my"), restored, "no event is stored twice")
	to.MustRun("resume", "hoa-my")

	to.AwaitRuns("state=done", 2)
	to.RequireInbox(map[string]string{"1": "approval", "3": "unknown", "4": "business", "6": "restored"})
	require.Contains(t, to.AwaitState("6", "dead").Reason, "decided on this order here")
	require.Regexp(t, "(?s)approve.*reject", to.Get("/runs/"+to.AwaitState("6", "dead").ID))
	to.MustRun("approve", awaitWait(to, "1", "person").ID)
	to.MustRun("replay", to.AwaitState("4", "dead").ID)
	to.AwaitRuns("state=done", 4)
	for order, want := range map[string][2]int{"1": {1, 1}, "2": {1, 1}, "3": {1, 0}, "4": {1, 2}, "5": {1, 1}, "6": {0, 0}} {
		require.Equal(t, want, [2]int{rig.Posts(warehouse, "slips", order), len(warehouse.Slips("lines", order))}, order)
	}
	require.Len(t, warehouse.Slips("buyers", ""), 1)
	require.Regexp(t, "Copies stopped: [1-9]", to.MustRun("report", "hoa-my"))
	require.Equal(t, tallySince(t, from), tallySince(t, to))
}

// undoLastWriteOfRestore leaves the store as a kill just before that write would.
func undoLastWriteOfRestore(t *testing.T, site *rig.Site) {
	meta, err := site.JetStream().KeyValue(t.Context(), "META")
	require.NoError(t, err)
	stream, err := site.JetStream().Stream(t.Context(), "KV_META")
	require.NoError(t, err)
	moves, err := stream.GetLastMsgForSubject(t.Context(), "$KV.META.moves")
	require.NoError(t, err)
	unfinished := regexp.MustCompile(`"finished":\s*true`).ReplaceAll(moves.Data, []byte(`"finished":false`))
	require.NotEqual(t, moves.Data, unfinished)
	_, err = meta.Put(t.Context(), "moves", unfinished)
	require.NoError(t, err)
}

func tallySince(t *testing.T, site *rig.Site) string {
	stream, err := site.JetStream().Stream(t.Context(), "KV_ALERTS")
	require.NoError(t, err)
	stored, err := stream.GetLastMsgForSubject(t.Context(), "$KV.ALERTS.tally.hoa-my")
	require.NoError(t, err)
	var memo struct{ Tally struct{ Since string } }
	require.NoError(t, json.Unmarshal(stored.Data, &memo))
	require.NotEmpty(t, memo.Tally.Since)
	return memo.Tally.Since
}

func TestAMoveKeepsTheTrimmedRunsAndTheNewestRefreshToken(t *testing.T) {
	from, to, file := twoInstallations(t, refreshing(0))
	tokens, login := openRotatingIssuer(from)
	to.Env = append(to.Env, "LOGIN="+login.URL)
	const brief = "retention: {runs: 1s}"
	from.Configure(brief)
	to.Configure(brief)
	from.Serve()
	serving := to.Serve()
	to.MustRun("pause", "hoa-my")
	from.SendOrders("hoa-my", 1, 1)
	from.SendOrders("an-nhien", 7, 7)
	to.SendOrders("an-nhien", 8, 8)
	for _, site := range []*rig.Site{from, to} {
		site.AwaitIdle()
		site.Await("the runs to be trimmed", func() bool { return len(site.Messages("KV_RUNS")) == 0 })
	}
	serving.Stop()
	to.Configure()
	from.MustRun("pause", "hoa-my")
	from.MustRun("backup", file, "--shop", "hoa-my")

	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	flipped := append([]byte{}, whole...)
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{whole[:len(whole)-9], flipped} {
		require.NoError(t, os.WriteFile(file+".bad", damaged, 0o600))
		requireRefusal(t, to, "damaged", "restore", file+".bad", "--shop", "hoa-my")
	}
	requireRefusal(t, to, "this backup holds the shop hoa-my", "restore", file, "--shop", "an-nhien")
	to.MustRun("restore", file, "--shop", "hoa-my")

	tokens.expire(false)
	to.Serve()
	to.MustRun("resume", "hoa-my")
	to.Send(orderOf(1, 9).Created())
	to.SendOrders("hoa-my", 2, 2)
	to.SendOrders("an-nhien", 7, 7) // another shop of that name had this order
	to.AwaitState("2", "done")
	to.AwaitState("7", "done")
	to.RequireInbox(map[string]string{})
	to.RequireOnce(1, 2)
	require.Len(t, login.Requests(), 2)
}

// polledShop is added to an installation whose config has other shops.
const polledShop = `
shops:
  la-sen:
    sources:
      stock: {platform: poll, every: 1h, file: stock.csv, columns: {sku: Code, quantity: {from: Stock, type: number}}}
      evening: {platform: schedule, at: "00:00"}
    destinations: {kho: {type: http, url: "${WAREHOUSE}"}}
    flows: [level, report]
flows:
  level:
    on: {source: stock}
    key: .sku
    steps:
      - {name: level, to: kho, path: /levels, body: {order: .sku, quantity: .quantity}, amend: {method: PUT, path: '/levels/\($steps.level.id)'}}
  report: {on: {source: evening}, key: .date, steps: [{name: report, to: kho, path: /reports, body: {order: '"report"'}}]}
`

func TestAShopThatPollsIsMovedIntoAServingInstallation(t *testing.T) {
	from, to, file := twoInstallations(t)
	from.WriteFile("stock.csv", "Code,Stock\nA,1\nB,1\n")
	to.WriteFile("stock.csv", "Code,Stock\nA,1\nB,2\n")
	from.Configure(polledShop)
	from.Serve()
	to.Serve()
	from.MustRun("poll", "la-sen", "evening")
	from.AwaitRuns("state=done", 3)

	to.Configure(polledShop)
	to.MustRun("pause", "la-sen")
	to.MustRun("reload")
	to.AwaitRuns("shop=la-sen&state=new", 2)
	requireRefusal(t, to, "until its restore", "resume", "la-sen")
	require.Contains(t, to.MustRun("resume", "--all"), "la-sen stays paused")
	from.MustRun("pause", "la-sen")
	from.MustRun("backup", file, "--shop", "la-sen")
	to.MustRun("restore", file, "--shop", "la-sen")
	to.MustRun("resume", "la-sen")
	to.AwaitIdle()
	to.WriteFile("stock.csv", "Code,Stock\nA,1\nB,1\n") // as the old installation's poll remembers it
	to.MustRun("poll", "la-sen", "stock")
	to.MustRun("poll", "la-sen", "evening")
	to.RequireInbox(map[string]string{})

	var writes []string
	for _, r := range to.Warehouse.Requests() {
		writes = append(writes, r.Method+" "+r.Body)
	}
	require.Len(t, writes, 5, writes)
	require.Equal(t, []string{`PUT {"order":"B","quantity":2}`, `PUT {"order":"B","quantity":1}`}, writes[3:])
}

func TestAShopThatHasLeftStaysPausedAndIsRemovedWithoutForce(t *testing.T) {
	site, file := alone(t, secondShop), filepath.Join(t.TempDir(), "hoa-my.backup")
	site.AddWarehouse("SECOND_WAREHOUSE")
	serving := site.Serve()
	site.MustRun("pause", "hoa-my", "kho")
	site.SendOrders("hoa-my", 1, 1)
	site.AwaitClassified()
	serving.Stop()
	site.MustRun("backup", file, "--shop", "hoa-my")
	site.Serve()
	require.NotContains(t, site.Get("/losses"), "found_at")
	requireRefusal(t, site, "--not-moved", "resume", "hoa-my")
	requireRefusal(t, site, "--not-moved", "resume", "hoa-my", "kho")
	require.Contains(t, site.MustRun("resume", "--all"), "hoa-my stays paused")

	require.Empty(t, planOf(t, site, "shops: {hoa-my: null}").Refusal, "the backup has its unfinished run")
	site.SendOrders("hoa-my", 2, 2)
	requireRefusal(t, site, "has had webhooks here since the backup", "reload")
	require.Empty(t, site.Warehouse.Requests())

	site.MustRun("resume", "hoa-my", "--not-moved")
	site.AwaitRuns("state=done", 2)
	site.RequireOnce(1, 2)
}
