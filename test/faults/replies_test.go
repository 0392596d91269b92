package faults_test

import (
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

const (
	signInPage = "<!DOCTYPE html><html><body>Sign in</body></html>"
	// shortDoubt keeps the waits after an unknown outcome short, and lets orders fail without opening the breaker.
	shortDoubt = "timeout: 3s, settle: 100ms, breaker: off, retry: {attempts: 3, first: 100ms, max: 200ms}"
	plainSlip  = `{name: slip, to: kho, path: /slips, body: {order: .id}}`
)

// endOf waits for an order's run to end, and returns its class if it died, or else its state.
func endOf(site *rig.Site, id int) (end string, r rig.Run) {
	r = awaitEnd(site, strconv.Itoa(id))
	if r.State == "dead" {
		return r.Class, r
	}
	return r.State, r
}

// requireEnd demands how an order's run ends, and how many slips the warehouse then has for it.
func requireEnd(t *testing.T, site *rig.Site, id int, want string, slips int) rig.Run {
	t.Helper()
	end, r := endOf(site, id)
	require.Equal(t, want, end, "order %d: %s", id, r.Reason)
	require.Len(t, site.Warehouse.Slips("slips", strconv.Itoa(id)), slips, "the slips of order %d", id)
	return r
}

func numberOf(r standin.Request) int {
	id, _ := strconv.Atoi(r.Order)
	return id
}

func TestA200ThatSaysItFailedIsNotDone(t *testing.T) {
	t.Parallel()
	replies := []struct{ body, end string }{
		{`{"success":false}`, "business"}, {`{"Success":false}`, "business"}, {`{"ok":false}`, "business"},
		{`{"error":"out of stock"}`, "unknown"}, {`{"errors":[{"message":"x"}]}`, "unknown"}, {`{"status":"error"}`, "unknown"},
		{`{"data":{"slipCreate":{"userErrors":[{"message":"x"}]}}}`, "unknown"}, {signInPage, "unknown"},
		{`{"error":0,"errors":[]}`, "done"},
	}
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		reply := replies[numberOf(r)-1]
		if reply.end == "done" {
			return standin.Commit(rig.Reply(http.StatusOK, reply.body))
		}
		return rig.Reply(http.StatusOK, reply.body)
	})
	site.Serve()
	site.SendOrders("hoa-my", 1, len(replies))
	for i, reply := range replies[:len(replies)-1] {
		require.Contains(t, requireEnd(t, site, i+1, reply.end, 0).Reason, "`success: true`")
	}
	requireEnd(t, site, len(replies), "done", 1)
}

func TestAnErrorInA200IsNoAnswerToAReadOrALookup(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), flowsByNote(map[string]string{
		"read":   `{name: stock, to: kho, method: GET, path: '/stock?order=\(.id)'}, ` + plainSlip,
		"lookup": `{name: slip, to: kho, path: /slips, body: {order: .id}, lookup: {path: '/slips?order=\(.id)', found: .slips, first: false}}`,
	}))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Writes() {
			return standin.FirstWrites(standin.Commit(standin.Reset))(r)
		}
		return rig.Reply(http.StatusOK, `{"error":"the database is busy","slips":[]}`)
	})
	site.Serve()
	site.Send(orderNoted(1, "read"))
	site.Send(orderNoted(2, "lookup"))
	requireEnd(t, site, 1, "exhausted", 0)
	requireEnd(t, site, 2, "unknown", 1)
}

func TestOnlyFalseFromSuccessIsARefusal(t *testing.T) {
	t.Parallel()
	written := []string{`{"Success":true}`, `{"success":"FALSE"}`, `{"success":"0"}`, `{"success":0}`, `{"success":""}`}
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt+", success: .success"))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		return standin.Commit(rig.Reply(http.StatusOK, written[numberOf(r)-1]))
	})
	site.Serve()
	site.SendOrders("hoa-my", 1, len(written))
	for id := 1; id <= len(written); id++ {
		dead := requireEnd(t, site, id, "unknown", 1)
		require.Equal(t, http.StatusConflict, site.Call(http.MethodPost, "/runs/"+dead.ID+"/replay", "{}").Status)
	}
}

func TestAProxys503AfterTheWriteMakesNoSecondSlip(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), rig.Kho("settle: 1s"), flowsByNote(map[string]string{
		"plain":  plainSlip,
		"lookup": `{name: slip, to: kho, path: /slips, body: {order: .id}, lookup: {path: '/slips?order=\(.id)', found: .slips}}`,
	}))
	var writtenAt [4]atomic.Pointer[standin.Request]
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		id := numberOf(r)
		if !r.Writes() {
			if write := writtenAt[id].Load(); write != nil && r.At.Sub(write.At).Milliseconds() < 900 {
				return rig.Reply(http.StatusOK, `{"slips":[]}`) // the write is still on its way
			}
			return nil
		}
		if writtenAt[id].Store(&r); id == 3 {
			return standin.Commit(standin.Status(http.StatusServiceUnavailable))
		}
		return standin.Commit(rig.Reply(http.StatusServiceUnavailable, "upstream connect error"))
	})
	site.Serve()
	site.Send(orderNoted(1, "plain"))
	site.Send(orderNoted(2, "lookup"))
	site.Send(orderNoted(3, "lookup"))
	require.Contains(t, requireEnd(t, site, 1, "unknown", 1).Reason, "outcome: retry")
	requireEnd(t, site, 2, "done", 1)
	requireEnd(t, site, 3, "done", 1)
}

func TestAnOutageBehindAProxyAsksAboutAFewOrders(t *testing.T) {
	t.Parallel()
	const orders, probes = 40, 8
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt),
		rig.Kho("timeout: 1s, concurrency: 1, breaker: {cooldown: 100ms, max_cooldown: 100ms}"), flowsByNote(map[string]string{
			"plain":  plainSlip,
			"lookup": `{name: slip, to: kho, path: /slips, body: {order: .id}, lookup: {path: '/slips?order=\(.id)', found: .slips}}`,
		}))
	var guardedCalls atomic.Int64
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if numberOf(r) == orders {
			guardedCalls.Add(1)
		}
		if guardedCalls.Load() > probes {
			return nil
		}
		return rig.Reply(http.StatusServiceUnavailable, "no healthy upstream")
	})
	site.Serve()
	site.Post("/shops/hoa-my/destinations/kho/pause", "{}")
	for id := 1; id < orders; id++ {
		site.Send(orderNoted(int64(id), "plain"))
	}
	site.AwaitClassified()
	site.Send(orderNoted(orders, "lookup"))
	site.AwaitClassified()
	site.Post("/shops/hoa-my/destinations/kho/resume", "{}")
	asked := 0
	for id := 1; id <= orders; id++ {
		if end, _ := endOf(site, id); end == "unknown" {
			asked++
		} else {
			requireEnd(t, site, id, "done", 1)
		}
	}
	require.Equal(t, 5, asked, "those that opened the breaker, and none for its probes")
}

func TestNobodyIsAskedWhileTheWriteMayStillLand(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho("timeout: 1s, settle: 1h"))
	site.Warehouse.Follow(standin.FirstWrites(standin.Commit(standin.Status(http.StatusGatewayTimeout))))
	process := site.Serve()
	site.Send(standin.NewOrder(1).Created())
	site.Await("the 504", func() bool { return len(process.Logged("attempt")) > 0 })
	r := site.AwaitRuns("key=1", 1)[0]
	require.Equal(t, http.StatusConflict, site.Call(http.MethodPost, "/runs/"+r.ID+"/replay", `{"not_done": true}`).Status)
	site.Post("/runs/"+r.ID+"/replay", "{}") // try now
	process.Stop()
	site.Serve()
	site.Send(standin.NewOrder(2).Created())
	site.AwaitRuns("state=waiting", 2)
	require.Empty(t, site.Channel.Notices("dead_letter"))
	require.Len(t, site.Warehouse.Slips("slips", "1"), 1)
}

func TestAGETThatIsNotReadOnlyIsAWrite(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), flowsByNote(map[string]string{
		"get": `{name: slip, to: kho, method: GET, read_only: false, path: '/slips?order=\(.id)'}`,
	}))
	site.Warehouse.Follow(standin.Always(standin.Commit(standin.Reset)))
	site.Serve()
	site.Send(orderNoted(1, "get"))
	requireEnd(t, site, 1, "unknown", 1)
}

func TestA403ThatAsksToSlowDownWaits(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), flowsByNote(map[string]string{
		"lookup": `{name: slip, to: kho, path: /slips, body: {order: .id}, lookup: {path: '/slips?order=\(.id)', found: .slips}}`,
	}))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		switch {
		case r.Writes() && r.Nth == 1:
			return rig.Reply(http.StatusForbidden, "", "Retry-After: 0.1")
		case r.Nth == 1:
			return rig.Reply(http.StatusForbidden, `{"error":{"errors":[{"reason":"userRateLimitExceeded"}]}}`)
		}
		return nil
	})
	site.Serve()
	site.Send(orderNoted(1, "lookup"))
	requireEnd(t, site, 1, "done", 1)
}
