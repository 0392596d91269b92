package faults_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/test/internal/rig"
)

// The parts of the steps that write to a stockroom.
const (
	quantityBody = `body: {ref: $step_key, order: .id, quantity: '.line_items[0].quantity', status: '.status // ""'}`
	slipLookup   = `lookup: {path: '/slips?ref=\($step_key)', found: .found}`
	corrections  = `amend: {method: PUT, path: '/slips/\($steps.slip.id)'}, undo: {method: DELETE, path: '/slips/\($steps.slip.id)'}`

	fixedSlip     = `{name: slip, to: kho, path: /slips, ` + quantityBody + `, ` + slipLookup + `}`
	correctedSlip = `{name: slip, to: kho, path: /slips, ` + quantityBody + `, ` + slipLookup + `, ` + corrections + `}`
	fixedInvoice  = `{name: invoice, to: kho, path: /invoices, ` + quantityBody + `}`
)

func stepsOf(steps ...string) string { return "steps: [" + strings.Join(steps, ", ") + "]" }

type (
	// byOrder has the quantities of each order's documents.
	byOrder = map[int][]int
	// byKey has the class under which the inbox lists each run.
	byKey = map[string]string
)

// guideSite runs the config of docs/own-api.md with the site's warehouse, and this body in place of its own.
func guideSite(t *testing.T, body string) *rig.Site {
	page, err := os.ReadFile("../../docs/own-api.md")
	require.NoError(t, err)
	_, config, _ := strings.Cut(string(page), "```yaml\n")
	config, _, _ = strings.Cut(config, "```")
	config = strings.Replace(config, "body: {order: .id}", "body: "+body, 1)
	site := rig.New(t, config, rig.Kho(`url: "${WAREHOUSE}"`))
	site.Env = append(site.Env, "HARAVAN_SECRET="+rig.Secret)
	return site
}

func TestTheGuidesFlowWritesTheNewestRecord(t *testing.T) {
	t.Parallel()
	site := guideSite(t, "{order: .id, items: .line_items}")
	intake := site.Serve("receiver", "classifier")
	for _, hook := range []standin.Webhook{
		versionOf(1, 1, 1).created(), versionOf(1, 2, 1).cancelled(), // while it waits
		versionOf(2, 2, 1).cancelled(), versionOf(2, 1, 1).created(),
		versionOf(3, 1, 1).created(), versionOf(3, 2, 5).updated(),
		versionOf(4, 2, 5).updated(), versionOf(4, 1, 1).created(), // the edit overtakes its order
		versionOf(5, 2, 5).updated(), // its order never comes
	} {
		site.Send(hook)
	}
	site.AwaitClassified()
	intake.Stop()

	site.Serve()
	site.AwaitRuns("state=done", 2)
	requireBook(t, site, "slips", map[int]int{1: 0, 2: 0, 3: 1, 4: 1, 5: 0})
	require.Contains(t, written(site, "slips", "3")[0], `"quantity":5`)
	require.Contains(t, written(site, "slips", "4")[0], `"quantity":5`)
	site.RequireInbox(byKey{})
}

func TestTheGuidesFlowPutsEachChangeAfterTheWriteInTheInbox(t *testing.T) {
	t.Parallel()
	site := guideSite(t, "{order: .id}")
	site.Serve()
	play(site, versionOf(1, 1, 1).created(), versionOf(1, 2, 1).paid())
	site.RequireInbox(byKey{})
	for _, change := range []standin.Webhook{versionOf(1, 3, 5).updated(), versionOf(1, 4, 7).updated(), versionOf(1, 5, 7).cancelled()} {
		play(site, change)
		site.RequireInbox(byKey{"1": "changed"})
		decide(site, "1", "confirm", "")
		site.RequireInbox(byKey{})
	}
	require.Len(t, bodiesPosted(site), 1)
}

func TestAChangeThatIsTakenBackLeavesTheInbox(t *testing.T) {
	t.Parallel()
	site, room := stockSite(t, stepsOf(fixedSlip))
	site.Serve()
	play(site, versionOf(1, 1, 1).created(), versionOf(1, 2, 5).updated())
	site.RequireInbox(byKey{"1": "changed"})
	play(site, versionOf(1, 3, 1).updated())
	site.RequireInbox(byKey{})
	require.Equal(t, byOrder{1: {1}}, room.quantities("slips"))
}

func TestAReplayUsesTheNewestRecord(t *testing.T) {
	t.Parallel()
	site, room := stockSite(t, stepsOf(fixedSlip)+`, on: {events: [orders/create, orders/paid], updates: [orders/updated]}`)
	site.Serve()
	room.treatWrites("slips", refused)
	play(site, versionOf(1, 1, 50).created(), versionOf(1, 2, 5).updated())
	play(site, versionOf(2, 2, 1).in("pending").updated(), versionOf(2, 3, 1).paid(), versionOf(2, 1, 1).in("pending").created())
	site.RequireInbox(byKey{"1": "business", "2": "business"})

	room.follow(nil)
	decide(site, "1", "replay", "")
	decide(site, "2", "replay", "")
	require.Equal(t, byOrder{1: {5}, 2: {1}}, room.quantities("slips"))
	require.Equal(t, "paid", room.book("slips")[1].Status)
	site.RequireInbox(byKey{})
}

// fromScript is a layer whose source gives no delivery id and no event names.
const fromScript = `{shops: {hoa-my: {sources: {web: {platform: token}}}}, flows: {stock-slip: {on: {events: null, updates: null}, cancel_when: null}}}`

// postByToken sends a body to a `token` source, and returns the answer once its work has ended.
func postByToken(t *testing.T, site *rig.Site, body string) string {
	t.Helper()
	status, answer, err := rig.Fetch(t.Context(), http.MethodPost, site.Shop("hoa-my").URL+"?wait=1m",
		http.Header{"Authorization": {"Bearer " + rig.Secret}}, body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, status, answer)
	site.AwaitIdle()
	return answer
}

func TestAnEarlierRecordThatComesAgainGoesToAPerson(t *testing.T) {
	t.Parallel()
	site, room := stockSite(t, stepsOf(correctedSlip), fromScript)
	site.Serve()
	two, twenty := versionOf(1, 0, 2).json(), versionOf(1, 0, 20).json()
	postByToken(t, site, two)
	require.Contains(t, postByToken(t, site, two), `"duplicate":true`)
	require.Len(t, site.Messages("EVENTS"), 1, "a resend straight away is not stored")
	postByToken(t, site, versionOf(2, 0, 1).json())
	require.Contains(t, postByToken(t, site, two), `"duplicate":true`)
	postByToken(t, site, twenty)
	postByToken(t, site, twenty)
	site.RequireInbox(byKey{})
	require.Equal(t, []int{2, 1}, []int{room.served(http.MethodPost), room.served(http.MethodPut)})

	require.Contains(t, postByToken(t, site, two), `"duplicate":true`)
	site.RequireInbox(byKey{"1": "changed"})
	require.Equal(t, byOrder{1: {20}, 2: {1}}, room.quantities("slips"))
	postByToken(t, site, twenty) // which is what the slip says
	site.RequireInbox(byKey{})
	postByToken(t, site, two)
	site.RequireInbox(byKey{"1": "changed"})
	require.Equal(t, 1, room.served(http.MethodPut))
}

func TestALateResendNeedsNobody(t *testing.T) {
	t.Parallel()
	first, second, other := versionOf(1, 1, 2).json(), versionOf(1, 2, 20).json(), versionOf(2, 1, 1).json()
	batch := "[" + first + "," + second + "]"
	for name, c := range map[string]struct {
		layer  string
		bodies []string
		stored int
		want   byOrder
	}{
		"with a version": {slipFlow("version: .updated_at"), []string{first, second, first}, 2, byOrder{1: {20}}},
		"of a batch with two versions": {
			`shops: {hoa-my: {sources: {web: {records: ".[]"}}}}`, []string{batch, "[" + other + "]", batch}, 3, byOrder{1: {20}, 2: {1}},
		},
		"with a key on the clock": {
			slipFlow("key: now, per_delivery: true"), []string{first, other, first}, 2, byOrder{1: {2}, 2: {1}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, room := stockSite(t, stepsOf(correctedSlip), fromScript, c.layer)
			site.Serve()
			for _, body := range c.bodies {
				postByToken(t, site, body)
			}
			require.Equal(t, c.want, room.quantities("slips"))
			require.Len(t, site.Messages("EVENTS"), c.stored)
			site.RequireInbox(byKey{})
		})
	}
}

func TestAWaitingSenderGetsTheAnswerAfterTheAmendment(t *testing.T) {
	t.Parallel()
	site, room := stockSite(t, stepsOf(correctedSlip, `{name: week, wait: 7d}`), fromScript)
	url := site.Serve().Shop("hoa-my").URL + "?wait=1m"
	for quantity := 1; quantity <= 5; quantity++ {
		postAs(t, url, "token", platform.Event{Body: []byte(versionOf(1, 0, quantity).json())})
		require.Equal(t, byOrder{1: {quantity}}, room.quantities("slips"))
	}
	require.Contains(t, postByToken(t, site, versionOf(1, 0, 5).json()), `"waits_for":"time"`)
}

func TestAnOrderThatMovedOnDuringAnOutageIsWrittenByABulkReplay(t *testing.T) {
	t.Parallel()
	site, room := stockSite(t, stepsOf(fixedSlip)+`, when: '.status == "processing"'`, rig.Kho("retry: {attempts: 1}"))
	site.Serve()
	room.treatWrites("slips", treatment{refuse: http.StatusServiceUnavailable})
	play(site, versionOf(1, 1, 3).in("processing").created(), versionOf(1, 2, 3).in("completed").updated())
	site.RequireInbox(byKey{"1": "exhausted"})

	room.follow(nil)
	site.Post("/runs/replay", `{"shop": "hoa-my", "class": "exhausted", "note": "it is back"}`)
	site.AwaitState("1", "done")
	require.Equal(t, byOrder{1: {3}}, room.quantities("slips"))
}

func TestARunThatClosedUnwrittenIsWrittenOnceItsOrderIsPaid(t *testing.T) {
	t.Parallel()
	site, room := stockSite(t, stepsOf(fixedSlip)+`, on: {events: [orders/create, orders/paid], updates: [orders/cancelled]}`)
	site.Serve()
	room.treatWrites("slips", refused)
	play(site, versionOf(1, 1, 1).created(), versionOf(2, 2, 1).cancelled(), versionOf(3, 2, 1).cancelled())
	room.follow(nil)
	reloadWith(t, site, slipFlow(`when: '.status == "paid"'`))
	decide(site, "1", "replay", "")
	site.AwaitRuns("state=closed", 3)

	play(site, versionOf(1, 3, 1).paid(), versionOf(2, 3, 2).paid(), versionOf(3, 1, 3).paid()) // the last was before its cancellation
	require.Equal(t, byOrder{1: {1}, 2: {2}}, room.quantities("slips"))
	site.RequireInbox(byKey{})
}

func TestReconciliationDoesNotCountARunThatClosedUnwritten(t *testing.T) {
	t.Parallel()
	list := openOrderList(t)
	site := rig.New(t, rig.Shop, list.layer(), slipFlow("reconcile: {grace: 50ms}"))
	serveEnrolled(t, site)
	placed := time.Now()
	at := func(id, n int, fields ...string) string {
		return datedOrder(id, placed, append(fields, fmt.Sprintf(`"updated_at":%q`, versionOf(id, n, 1).UpdatedAt))...)
	}
	play(site, hookOf("orders/cancelled", at(1, 1, `"cancelled_at":"2026-01-05T03:00:01Z"`)), hookOf("orders/create", at(2, 1)))
	site.Warehouse.Follow(standin.Always(standin.Status(http.StatusBadRequest)))
	play(site, hookOf("orders/create", at(3, 1)))
	decide(site, "3", "dismiss", "")

	list.holds(at(1, 2), at(2, 2), at(3, 2))
	require.Equal(t, []string{"1"}, reconcileUntil(t, site, placed).Missing)
}

func TestAConfirmUsesTheRecordThatIsShown(t *testing.T) {
	t.Parallel()
	site, room := stockSite(t, stepsOf(fixedSlip, fixedInvoice))
	site.Serve()
	room.treatWrites("slips", refused)
	play(site, versionOf(1, 1, 2).created(), versionOf(1, 2, 400).updated())
	shown := site.Get("/runs/" + site.AwaitState("1", "dead").ID)
	require.Contains(t, shown, `"quantity":400`)
	var seen struct{ Revision int }
	require.NoError(t, json.Unmarshal([]byte(shown), &seen))
	decide(site, "1", "confirm", fmt.Sprint(`, "revision": `, seen.Revision))
	require.Equal(t, byOrder{1: {400}}, room.quantities("invoices"))
	site.RequireInbox(byKey{})
}

func TestACorrectedReplayWhoseLookupFindsTheOldWrite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		slip     string
		quantity int
		inbox    byKey
	}{"amends it": {correctedSlip, 1, byKey{}}, "or shows it": {fixedSlip, 10, byKey{"1": "changed"}}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, room := stockSite(t, stepsOf(c.slip, fixedInvoice), rig.Kho("retry: {attempts: 2}"))
			site.Serve()
			sent := false
			room.follow(func(method, _ string) treatment { // it goes down with the write made
				if sent {
					return treatment{refuse: http.StatusInternalServerError}
				}
				sent = method == http.MethodPost
				return treatment{loseReply: sent}
			})
			play(site, versionOf(1, 1, 10).created())
			site.RequireInbox(byKey{"1": "unknown"})

			room.follow(nil)
			decide(site, "1", "replay", `, "record": `+versionOf(1, 1, 1).json())
			require.Equal(t, []byOrder{{1: {c.quantity}}, {1: {1}}}, []byOrder{room.quantities("slips"), room.quantities("invoices")})
			site.RequireInbox(c.inbox)
		})
	}
}

func TestALaterRecordOnWhichAnExpressionFailsStopsTheRun(t *testing.T) {
	t.Parallel()
	for _, field := range []string{`watch: .status | tonumber`, `cancel_when: (.status | tonumber) < 0`, `version: .status | tonumber`} {
		t.Run(field, func(t *testing.T) {
			t.Parallel()
			site, room := stockSite(t, stepsOf(correctedSlip)+`, on: {events: [orders/create, orders/updated], updates: []}, `+field)
			site.Serve()
			play(site, versionOf(1, 1, 1).in("1").created(), versionOf(1, 2, 5).in("void").updated())
			site.RequireInbox(byKey{"1": "config"})
			name, _, _ := strings.Cut(field, ":")
			require.Contains(t, site.AwaitState("1", "dead").Reason, name)
			require.Equal(t, byOrder{1: {1}}, room.quantities("slips"))
		})
	}
}

func TestCheckRefusesACancelWhenThatNoEventReaches(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, slipFlow("on: {updates: []}"))
	out, err := site.Motlan("check")
	require.Error(t, err, out)
	require.Contains(t, out, "cancel_when")
}

func TestInitsFlowMakesNoSlipForACancelledDraftOrEmptyOrder(t *testing.T) {
	t.Parallel()
	const lines = `"line_items": [{"id": 1, "sku": "A", "quantity": 1}]`
	for name, c := range map[string]struct {
		event, good string
		bad         []string
	}{
		"haravan": {"orders/create", lines, []string{`"cancelled_at": "2026-01-05T03:00:00Z", ` + lines, `"line_items": []`}},
		"woocommerce": {"order.created", `"status": "processing", ` + lines, []string{
			`"status": "cancelled", ` + lines, `"status": "checkout-draft", ` + lines, `"status": "processing", "line_items": []`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := initFor(t, name)
			url := site.Serve().Shop("my-shop").URL
			for i, fields := range append([]string{c.good}, c.bad...) {
				postAs(t, url, name, eventOf(c.event, fmt.Sprintf(`{"id": %d, "name": "#%[1]d", "number": "%[1]d", %s}`, i+1, fields)))
			}
			requireBook(t, site, "slips", map[int]int{1: 1})
			require.Len(t, bodiesPosted(site), 1)
		})
	}
}

func TestAStepThatIsAddedBeforeAFinishedOneDoesNotRunForThatRun(t *testing.T) {
	t.Parallel()
	site, room := stockSite(t, stepsOf(correctedSlip, fixedInvoice))
	site.Serve()
	room.treatWrites("invoices", refused)
	play(site, versionOf(1, 1, 1).created())
	room.follow(nil)
	reloadWith(t, site, slipFlow(stepsOf(`{name: reserve, to: kho, path: /reservations, `+quantityBody+`}`, correctedSlip, fixedInvoice)))
	play(site, versionOf(1, 2, 3).updated(), versionOf(2, 1, 2).created())
	decide(site, "1", "replay", "")
	require.Equal(t, byOrder{2: {2}}, room.quantities("reservations"))
	require.Equal(t, byOrder{1: {3}, 2: {2}}, room.quantities("slips"))
	require.Equal(t, byOrder{1: {3}, 2: {2}}, room.quantities("invoices"))
}
