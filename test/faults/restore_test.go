package faults_test

import (
	"encoding/json"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// threeGuards has a flow with no guard, one with a key that is soon forgotten, and one with a lookup.
const threeGuards = `
shops:
  hoa-my:
    destinations:
      kho: {timeout: 1s, settle: 100ms}
      keyed: {type: http, url: "${WAREHOUSE}", timeout: 1s, settle: 100ms, idempotency: {window: 1001ms}}
    flows: [stock-slip, invoice, parcel]
flows:
  invoice:
    on: {source: web, events: [orders/create]}
    key: .id
    steps: [{name: invoice, to: keyed, path: /invoices, body: {order: .id}}]
  parcel:
    on: {source: web, events: [orders/create]}
    key: .id
    steps:
      - {name: parcel, to: kho, path: /parcels, body: {order: .id}, lookup: {path: '/parcels?order=\(.id)', found: .slips, first: false}}
`

func TestAnOrderFromARestoresGapIsNotWrittenAgain(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, threeGuards)
	old := site.Serve()
	site.MustRun("backup", "motlan.backup")
	gap := []string{datedOrder(1, time.Now()), datedOrder(2, time.Time{}), datedOrder(3, time.Now().Add(-time.Hour))}
	for _, order := range gap {
		site.Send(hookOf("orders/create", order))
	}
	site.AwaitIdle()
	restoreAfterLoss(site, old)

	site.Serve()
	site.MustRun("resume", "hoa-my", "kho")
	site.MustRun("resume", "hoa-my", "keyed")
	for _, order := range append(gap, datedOrder(4, time.Now())) {
		site.Send(hookOf("orders/create", order))
	}
	for _, book := range []string{"slips", "invoices", "parcels"} {
		requireBook(t, site, book, map[int]int{1: 1, 2: 1, 3: 1, 4: 1})
	}
	site.AwaitRuns("class=unknown", 6)
	site.AwaitRuns("state=done", 6)

	// A person ends the doubt, also for an order that has come meanwhile.
	site.MustRun("pause", "hoa-my", "kho")
	site.MustRun("pause", "hoa-my", "keyed")
	site.Send(hookOf("orders/create", datedOrder(5, time.Time{})))
	site.AwaitClassified()
	require.Contains(t, site.MustRun("resume", "--all", "--gap-checked"), "Resumed keyed of hoa-my")
	site.Send(hookOf("orders/create", datedOrder(6, time.Time{})))
	for _, book := range []string{"slips", "invoices", "parcels"} {
		requireBook(t, site, book, map[int]int{5: 1, 6: 1})
	}
}

func TestTheDoubtAboutUndatedOrdersEndsWithTheDedupWindow(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, `nats: {dedup_window: 1s}`, rig.Kho("timeout: 1s, settle: 100ms"))
	old := site.Serve()
	site.MustRun("backup", "motlan.backup")
	gap := hookOf("orders/create", datedOrder(1, time.Now()))
	site.Send(gap)
	site.AwaitIdle()
	restoreAfterLoss(site, old)
	windowEnds := time.Now().Add(time.Second)

	site.Serve()
	site.MustRun("resume", "hoa-my", "kho")
	site.Await("the window to end", func() bool { return time.Now().After(windowEnds) })
	site.Send(gap)
	site.Send(hookOf("orders/create", datedOrder(2, time.Time{})))
	requireBook(t, site, "slips", map[int]int{1: 1, 2: 1})
}

const guardedSlip = `
shops: {hoa-my: {destinations: {kho: {timeout: 1s, settle: 100ms}}}}
flows:
  stock-slip:
    steps: [{name: slip, to: kho, path: /slips, body: {order: .id}, lookup: {path: '/slips?order=\(.id)', found: .slips}}]
`

// backUpUnfinished restores a backup in which orders 1 to 3 have runs, and 4 and 5 are not classified yet.
func backUpUnfinished(site *rig.Site, created time.Time) {
	old := site.Serve("receiver", "classifier")
	for id := 1; id <= 5; id++ {
		if id == 4 {
			site.AwaitClassified()
			old.Stop()
			old = site.Serve("receiver")
		}
		site.Send(hookOf("orders/create", datedOrder(id, created)))
	}
	site.MustRun("backup", "motlan.backup")
	restoreAfterLoss(site, old)
}

func TestARestoredRunIsCheckedAgainstThePlatformsList(t *testing.T) {
	t.Parallel()
	const cancelled = `"cancelled_at":"2026-01-05T03:00:00Z"`
	list, created := openOrderList(t), time.Now().Add(-30*24*time.Hour)
	site := rig.New(t, rig.Shop, guardedSlip, list.layer())
	backUpUnfinished(site, created)
	list.holds(datedOrder(1, created), datedOrder(2, created, cancelled), datedOrder(4, created), datedOrder(5, created, cancelled))

	site.Serve()
	site.MustRun("resume", "hoa-my", "kho")
	requireBook(t, site, "slips", map[int]int{1: 1, 2: 0, 3: 0, 4: 1, 5: 0})
	site.AwaitRuns("state=closed", 2)
	unlisted := site.AwaitRuns("state=dead", 1)[0]
	require.Equal(t, []string{"3", "restored"}, []string{unlisted.Key, unlisted.Class})
}

func TestAListedCancellationStopsARestoredRunWhateverCancelWhenReads(t *testing.T) {
	t.Parallel()
	for cancelWhen, state := range map[string]string{
		`$event.type == "orders/cancelled"`: "closed",
		`.financial_status == "voided"`:     "dead",
	} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			list, created := openOrderList(t), time.Now()
			site := rig.New(t, rig.Shop, guardedSlip, list.layer(), `flows: {stock-slip: {cancel_when: '`+cancelWhen+`'}}`)
			backUpUnfinished(site, created)
			list.holds(datedOrder(1, created), datedOrder(2, created, `"cancelled_at":"2026-01-05T03:00:00Z"`))

			site.Serve()
			site.MustRun("resume", "hoa-my", "kho")
			requireBook(t, site, "slips", map[int]int{1: 1, 2: 0})
			site.AwaitState("2", state)
		})
	}
}

func TestARestoredRunWithNoListWaitsForAReplay(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, guardedSlip)
	backUpUnfinished(site, time.Now())
	process := site.Serve()
	site.MustRun("resume", "hoa-my", "kho")
	requireBook(t, site, "slips", map[int]int{1: 0, 2: 0, 3: 0, 4: 0, 5: 0})

	site.AwaitRuns("class=restored", 5)
	site.Await("the notice", func() bool { return site.Channel.Received("dead_letter", "dismiss it if it was cancelled") })
	require.Contains(t, site.Get("/inbox"), `"class":"restored"`)
	site.Await("the metric", func() bool {
		_, metrics := rig.MustFetch(t, http.MethodGet, "http://"+process.Admin+"/metrics", "Authorization", "Bearer "+rig.AdminToken)
		return strings.Contains(metrics, `motlan_dead_letters{class="restored",shop="hoa-my"} 5`)
	})
	site.MustRun("dismiss", site.AwaitState("2", "dead").ID, "--note", "cancelled")
	site.MustRun("replay", site.AwaitState("1", "dead").ID, "--note", "checked")
	site.MustRun("replay", "--shop", "hoa-my", "--class", "restored", "--note", "checked")
	requireBook(t, site, "slips", map[int]int{1: 1, 2: 0, 3: 1, 4: 1, 5: 1})
}

func TestARestoreLetsNoUserInUntilEnabled(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	old := site.Serve()
	for _, name := range []string{"lan", "minh", "gone"} {
		site.MustRun("user", "add", name, "--role", "operator", "--shops", "hoa-my")
	}
	site.MustRun("user", "disable", "gone")
	token := strings.TrimSpace(site.MustRun("user", "token", "lan"))
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	browser := &http.Client{Jar: jar}
	landsOn := func(response *http.Response, err error) string {
		require.NoError(t, err)
		defer response.Body.Close()
		return response.Request.URL.Path
	}
	var link struct{ Link string }
	require.NoError(t, json.Unmarshal([]byte(site.Post("/users/lan/link", `{"sign_in":true}`)), &link))
	landsOn(browser.PostForm(link.Link, nil)) //nolint:bodyclose,noctx // landsOn closes it
	signedIn := func(p *rig.Process) bool {
		return landsOn(browser.Get("http://"+p.Admin+"/runs")) == "/runs" //nolint:bodyclose,noctx // landsOn closes it
	}
	require.True(t, signedIn(old))
	site.MustRun("backup", "motlan.backup")
	restoreAfterLoss(site, old)

	process := site.Serve()
	enabled := func() (names []string) {
		var list struct {
			Users []struct {
				Name     string
				Disabled bool
			}
		}
		require.NoError(t, json.Unmarshal([]byte(site.Get("/users")), &list))
		for _, u := range list.Users {
			if !u.Disabled {
				names = append(names, u.Name)
			}
		}
		return names
	}
	require.Empty(t, enabled())
	site.MustRun("user", "disable", "minh") // who left in the gap
	site.MustRun("user", "enable", "--all")
	require.Equal(t, []string{"admin", "lan"}, enabled())
	status, _ := rig.MustFetch(t, http.MethodGet, "http://"+process.Admin+"/api/v1/me", "Authorization", "Bearer "+token)
	require.Equal(t, http.StatusUnauthorized, status)
	require.False(t, signedIn(process))
}
