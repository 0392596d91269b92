package faults_test

import (
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// slipWithLookup is the step slip, with these keys in its lookup besides the path.
func slipWithLookup(keys string) string {
	return `{name: slip, to: kho, path: /slips, body: {order: .id}, lookup: {path: '/slips?order=\(.id)', ` + keys + `}}`
}

// losesFirstReply makes each order's first write land unanswered, and lets lookup treat each lookup after that.
func losesFirstReply(w *standin.Warehouse, lookup standin.Script) standin.Script {
	return func(r standin.Request) standin.Fault {
		if !r.Writes() && len(w.Slips("slips", r.Order)) > 0 {
			return lookup(r)
		}
		return standin.FirstWrites(standin.Commit(standin.Status(http.StatusBadGateway)))(r)
	}
}

func TestAnotherOrdersSlipIsNotTakenForThisOnes(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), flowsByNote(map[string]string{"plain": slipWithLookup("found: .slips")}))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Writes() {
			return nil
		}
		return rig.Reply(http.StatusOK, `{"slips":[{"id":`+r.Order+`,"order":"`+r.Order+`1"}]}`)
	})
	site.Serve()
	site.Send(orderNoted(100, "plain"))
	site.Send(orderNoted(200, "plain"))
	dead := requireEnd(t, site, 100, "unknown", 0)
	require.Contains(t, dead.Reason, "`match: .order == $record.id`")
	site.Post("/runs/"+dead.ID+"/replay", `{"not_done": true}`)
	site.AwaitState("100", "done")
	require.Len(t, site.Warehouse.Slips("slips", "100"), 1)

	dead = requireEnd(t, site, 200, "unknown", 0)
	site.Configure(flowsByNote(map[string]string{"plain": slipWithLookup("found: .slips, match: .order == $record.id")}))
	site.Post("/reload", "{}")
	site.Post("/runs/"+dead.ID+"/replay", "{}")
	site.AwaitState("200", "done")
	require.Len(t, site.Warehouse.Slips("slips", "200"), 1)
}

func TestNullIsNoRecord(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, flowsByNote(map[string]string{
		"field": slipWithLookup(`found: '[.data]'`), "whole": slipWithLookup(`found: '[.]'`),
	}))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Writes() {
			return nil
		}
		return rig.Reply(http.StatusOK, `{"data":null}`)
	})
	site.Serve()
	site.Send(orderNoted(1, "field"))
	site.Send(orderNoted(2, "whole"))
	requireEnd(t, site, 1, "done", 1)
	requireEnd(t, site, 2, "done", 1)
}

func TestAnOrderNumberInTextIsTheSameNumber(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), flowsByNote(map[string]string{
		"recipe": slipWithLookup(`found: '[.slips[] | select(.order == $record.id)]'`),
	}))
	site.Warehouse.Follow(losesFirstReply(site.Warehouse, standin.Always(nil)))
	site.Serve()
	site.Send(orderNoted(31, "recipe"))
	requireEnd(t, site, 31, "done", 1)
}

func TestInDoubtNotFoundMustComeFromTheDestination(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), flowsByNote(map[string]string{
		"plain": slipWithLookup("found: .slips, not_found: [404]"),
	}))
	site.Warehouse.Follow(losesFirstReply(site.Warehouse, func(r standin.Request) standin.Fault {
		switch r.Order {
		case "1":
			return rig.Reply(http.StatusNotFound, "404 page not found")
		case "2": // a cache that does as it is asked
			if r.Header.Get("Cache-Control") != "" {
				return nil
			}
			return rig.Reply(http.StatusOK, `{"slips":[]}`)
		case "3":
			return rig.Reply(http.StatusOK, `{"slips":[]}`, "Age: 600")
		}
		return rig.Reply(http.StatusOK, `{"slips":[null],"has_more":true}`)
	}))
	site.Serve()
	for id := int64(1); id <= 4; id++ {
		site.Send(orderNoted(id, "plain"))
	}
	require.Contains(t, requireEnd(t, site, 1, "unknown", 1).Reason, "not in JSON")
	requireEnd(t, site, 2, "done", 1)
	require.Contains(t, requireEnd(t, site, 3, "unknown", 1).Reason, "cache")
	require.Contains(t, requireEnd(t, site, 4, "unknown", 1).Reason, "`next: .next`")
}

// A reload comes between a write with an unknown outcome and its lookup.
func TestAReloadWhileAWriteIsInDoubt(t *testing.T) {
	t.Parallel()
	const step = `{name: slip, to: %s, when: '%s', path: /slips, body: {order: .id},
		lookup: {path: '/\($vars.book)?order=\(.id)', found: .slips, first: false}}`
	flow := func(to, when string) string {
		return flowsByNote(map[string]string{"plain": fmt.Sprintf(step, to, when)})
	}
	for name, c := range map[string]struct {
		change, end string
		lands       bool
	}{
		"another to":       {flow("other", "true"), "unknown", true},
		"another url":      {rig.Kho(`url: "${OTHER}"`), "unknown", true},
		"another variable": {"shops: {hoa-my: {vars: {book: returns}}}", "unknown", true},
		"a new credential": {rig.Kho("headers: {Authorization: Bearer renewed}"), "done", false},
		"switched off":     {flow("kho", "false"), "skipped", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), flow("kho", "true"), "shops: {hoa-my: {vars: {book: slips}}}",
				destinationLayer("other", `type: http, url: "${OTHER}", %s`, shortDoubt),
				"{watchdog: {every: 200ms}, nats: {ack_wait: 1s}}") // so that a job whose destination no step uses is moved soon
			other := site.AddWarehouse("OTHER")
			var arrived atomic.Bool
			reloaded := make(chan struct{})
			answer := func(x *standin.Exchange) {
				arrived.Store(true)
				select {
				case <-reloaded:
				case <-x.Gone:
				}
				standin.Status(http.StatusBadGateway)(x)
			}
			if c.lands {
				answer = standin.Commit(answer)
			}
			site.Warehouse.Follow(standin.FirstWrites(answer))
			site.Serve()
			site.Post("/shops/hoa-my/destinations/other/pause", "{}")
			site.Send(orderNoted(1, "plain"))
			site.Await("the write", arrived.Load)
			site.Post("/shops/hoa-my/destinations/kho/pause", "{}")
			site.Configure(c.change)
			site.Post("/reload", "{}")
			close(reloaded)
			site.Post("/shops/hoa-my/destinations/kho/resume", "{}")
			site.Post("/shops/hoa-my/destinations/other/resume", "{}")
			if c.end == "skipped" {
				requireEnd(t, site, 1, "done", 0)
			} else {
				requireEnd(t, site, 1, c.end, 1)
			}
			require.Zero(t, rig.TotalSlips(other))
		})
	}
}

func TestNotFoundNeedsTheLastPage(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), flowsByNote(map[string]string{
		"paged": slipWithLookup("found: .slips, match: .order == $record.id, next: .next"),
	}))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Writes() {
			return standin.FirstWrites(standin.Commit(standin.Reset))(r)
		}
		page, _ := strconv.Atoi(r.Book) // later pages are /1 and /2
		if page == 2 {
			return func(x *standin.Exchange) { x.Book = "slips"; standin.Serve(x) }
		}
		return rig.Reply(http.StatusOK, fmt.Sprintf(`{"slips":[{"order":9%d}],"next":"/%[1]d?order=%s"}`, page+1, r.Order))
	})
	site.Serve()
	site.Send(orderNoted(1, "paged"))
	requireEnd(t, site, 1, "done", 1)
}
