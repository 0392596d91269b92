package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

type plan struct {
	Changes                             []struct{ Kind, Path string }
	Refusal                             string
	Events, Same, Differ, Dead, Rekeyed int
	Effects                             []planEffect
	Unfinished                          struct {
		Runs, Touched int
		Effects       []planEffect
	}
}

type planEffect struct {
	Kind, Step, Correction, Field string
	Runs                          int
	Examples                      []struct {
		Label, Reason string
		Before, After json.RawMessage
	}
}

func planOf(t *testing.T, site *rig.Site, layers ...string) (p plan) {
	site.Configure(layers...)
	require.NoError(t, json.Unmarshal([]byte(site.MustRun("plan", "--json")), &p))
	return p
}

func (p plan) counts() [4]int { return [4]int{p.Same, p.Differ, p.Dead, p.Rekeyed} }

// plannedFlow's second step reads the first one's reply and the clock, and its steps have no example.
func plannedFlow(quantity string, more ...string) string {
	return `
flows:
  stock-slip:
    on: {source: web, events: [orders/create], updates: [orders/updated, orders/cancelled]}
    version: .updated_at
    steps:
      - {name: slip, to: kho, path: /slips, body: {order: .id}, amend: ignore, undo: ignore}
      - name: invoice
        to: kho
        path: /invoices
        body: {order: .id, slip: $steps.slip.id, year: 'now | strftime("%Y")', quantity: '` + quantity + `'}
        amend: {method: PUT, path: '/invoices/\($steps.invoice.id)'}
` + strings.Join(more, "\n")
}

const asOrdered = ".line_items[0].quantity"

// sendWeek sends four orders of 1 to 4 pieces. The first is then edited to 5.
func sendWeek(site *rig.Site) {
	for id := range int64(4) {
		order := standin.NewOrder(id + 1)
		order.Items[0].Quantity, order.UpdatedAt = int(id+1), "2026-01-05T01:00:00Z"
		site.Send(order.Created())
		site.AwaitIdle()
	}
	edited := standin.NewOrder(1)
	edited.Items[0].Quantity, edited.UpdatedAt = 5, "2026-01-05T02:00:00Z"
	site.Send(edited.Webhook("orders/updated"))
	site.AwaitIdle()
}

func TestPlanAgreesWithWhatTheNewFlowSends(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, plannedFlow(asOrdered))
	site.Serve()
	sendWeek(site)
	sent := len(site.Warehouse.Requests())

	unchanged := planOf(t, site)
	require.Empty(t, unchanged.Changes)
	require.Equal(t, 5, unchanged.Events)
	require.Equal(t, [4]int{4, 0, 0, 0}, unchanged.counts())

	capped := plannedFlow("["+asOrdered+", 3] | min", "    rules: [{check: '"+asOrdered+" != 2', message: never two}]")
	p := planOf(t, site, capped)
	require.ElementsMatch(t, []struct{ Kind, Path string }{
		{"added", "flows.stock-slip.rules"}, {"changed", "flows.stock-slip.steps.invoice.body.quantity"},
	}, p.Changes)
	require.Empty(t, p.Refusal)
	require.Equal(t, [4]int{1, 2, 1, 0}, p.counts())
	said := map[string]string{}
	for _, e := range p.Effects {
		require.Len(t, e.Examples, 1)
		x := e.Examples[0]
		said[x.Label] = strings.Join(strings.Fields(
			strings.Join([]string{e.Kind, e.Step, e.Correction, e.Field, string(x.Before), string(x.After), x.Reason}, " ")), " ")
	}
	require.Equal(t, "field invoice amend body.quantity 5 3", said["#1"])
	require.Regexp(t, "^dead .*never two", said["#2"])
	require.Equal(t, "field invoice body.quantity 4 3", said["#4"])
	require.Contains(t, site.MustRun("plan"), "1 same, 2 differ, 1 dead, 0 rekeyed")

	rekeyed := planOf(t, site, "flows: {stock-slip: {key: .name}}")
	require.Equal(t, [4]int{0, 0, 0, 4}, rekeyed.counts())
	require.Contains(t, rekeyed.Refusal, "the key of the flow `stock-slip` has changed")
	require.Len(t, site.Warehouse.Requests(), sent, "a plan sends nothing")
	require.Empty(t, site.Inbox())

	reloaded := rig.New(t, rig.Shop, plannedFlow(asOrdered))
	reloaded.Serve()
	reloaded.Configure(capped)
	reloaded.MustRun("reload")
	sendWeek(reloaded)
	var invoices []string
	for _, r := range reloaded.Warehouse.Requests() {
		var body struct{ Order, Quantity json.Number }
		if require.NoError(t, json.Unmarshal([]byte(r.Body), &body)); r.Book == "invoices" {
			invoices = append(invoices, r.Method+" "+body.Order.String()+" "+body.Quantity.String())
		}
	}
	require.Equal(t, []string{"POST 1 1", "POST 3 3", "POST 4 3", "PUT 1 3"}, invoices)
	reloaded.RequireInbox(map[string]string{"2": "business"})
}

func TestPlanSaysWhichUnfinishedRunsAChangeTouches(t *testing.T) {
	t.Parallel()
	steps := func(slip, invoice string) string {
		return `flows: {stock-slip: {steps: [
  {name: slip, to: kho, path: /slips, body: ` + slip + `},
  {name: later, wait: 7d, when: .id == 1},
  {name: invoice, to: kho, path: /invoices, body: ` + invoice + `}]}}`
	}
	const plain = "{order: .id}"
	site := rig.New(t, rig.Shop, steps(plain, plain))
	site.Serve()
	site.SendOrders("hoa-my", 1, 2)
	site.AwaitState("2", "done")
	site.Await("the first order's sleep", func() bool { return site.AwaitState("1", "waiting").WaitsFor == "time" })
	planWith := func(slip, invoice string) plan { return planOf(t, site, steps(slip, invoice)) }

	written := planWith("{order: .id, name: .name}", plain)
	require.Equal(t, [2]int{1, 0}, [2]int{written.Unfinished.Runs, written.Unfinished.Touched}, "its slip is written")
	require.Equal(t, 2, written.Differ)

	ahead := planWith(plain, "{order: .id, buyer: .customer.name, phone: .customer.phone}")
	require.Equal(t, 1, ahead.Unfinished.Touched)
	require.Equal(t, "body.buyer", ahead.Unfinished.Effects[0].Field)
	require.NotRegexp(t, "Mai|0901234567", site.MustRun("plan")+site.MustRun("plan", "--json"))

	require.Equal(t, 2, planWith(plain, "{order: .id, total: .no_such_field}").Dead)

	site.Configure("shops: {hoa-my: {flows: [other]}}")
	out, err := site.Motlan("plan")
	require.Error(t, err)
	require.Contains(t, out, "`other`")
}

func TestPlanFollowsEachUnfinishedRunFromWhereItStands(t *testing.T) {
	t.Parallel()
	flowWith := func(amended, invoice, more string) string {
		return `
shops: {hoa-my: {sources: {ghn: {platform: token, secrets: [carrier-secret]}}}}
flows:
  stock-slip:
    on: {updates: [orders/updated, orders/cancelled]}
    steps:
      - {name: slip, to: kho, path: /slips, body: {order: .id, items: .line_items},
         amend: {method: PUT, path: '/slips/\($steps.slip.id)', body: {order: .id, mark: ` + amended + `}}}
      - {name: picked, wait: {source: ghn, key: .order}, when: .id == 2}
      - {name: invoice, to: kho, path: /invoices, query: {slip: $steps.slip.id}, body: {order: .id, mark: ` + invoice + `}}
    ` + more
	}
	site := rig.New(t, rig.Shop, flowWith("1", "1", ""))
	site.Serve()
	site.SendOrders("hoa-my", 1, 2)
	site.AwaitState("1", "done")
	awaitWait(site, "2", "event")
	site.MustRun("pause", "hoa-my")
	site.Send(edited(1, 5))
	site.SendOrders("hoa-my", 3, 3)
	site.AwaitClassified()
	touched := func(layer string) map[string]string {
		said := map[string]string{}
		for _, e := range planOf(t, site, layer).Unfinished.Effects {
			for _, example := range e.Examples {
				said[example.Label] = strings.Join(strings.Fields(e.Kind+" "+e.Step+" "+e.Correction+" "+e.Field), " ")
			}
		}
		return said
	}

	const rule = "rules: [{check: .id > 3, message: too old}]"
	require.Empty(t, touched(flowWith("1", "1", rule)), "a rule is checked when a record comes")
	require.Equal(t, map[string]string{"#1": "field slip amend body.mark"}, touched(flowWith("2", "1", "")))
	require.Equal(t, map[string]string{"#1": "inbox", "#2": "field invoice body.mark", "#3": "unknown slip"}, touched(flowWith("1", "2", "")))

	site.Configure(flowWith("2", "2", rule))
	site.MustRun("reload")
	before := len(site.Warehouse.Requests())
	site.MustRun("resume", "hoa-my")
	reportPicked(t, site, 2)
	site.AwaitRuns("state=done", 3)
	site.RequireInbox(map[string]string{"1": "changed"}) // its invoice had yet to be compared with the edit
	var marked []string
	for _, r := range site.Warehouse.Requests()[before:] {
		if strings.Contains(r.Body, `"mark":2`) {
			marked = append(marked, r.Method+" "+r.Book)
		}
	}
	require.ElementsMatch(t, []string{"PUT slips", "POST invoices", "POST invoices"}, marked)
}

func TestPlanSeesAChangeOfAccountWithoutShowingIt(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho("headers: {Authorization: hush-first-account}"))
	site.Serve()
	site.SendOrders("hoa-my", 1, 1)
	site.AwaitState("1", "done")
	p := planOf(t, site, rig.Kho("headers: {Authorization: hush-other-account}"))
	require.Equal(t, [4]int{0, 1, 0, 0}, p.counts())
	require.Equal(t, "secret", p.Effects[0].Kind)
	require.NotContains(t, site.MustRun("plan")+site.MustRun("plan", "--json"), "hush")
}

func TestPlanCountsEveryRunAndHidesAFieldWhoseNameIsData(t *testing.T) {
	t.Parallel()
	slip := func(points int) string {
		return fmt.Sprintf(`flows: {stock-slip: {steps: [{name: slip, to: kho, path: /slips,
			body: {order: .id, bonus: %[1]d, points: '{"0903112233": %[1]d}'}}]}}`, points)
	}
	const orders = 9
	site := rig.New(t, rig.Shop, slip(1))
	site.Serve()
	site.SendOrders("hoa-my", 1, orders)
	site.AwaitIdle()
	for change, fields := range map[string]int{slip(2): 2, strings.Replace(slip(1), "bonus: 1", "bonus: 2", 1): 1} {
		p := planOf(t, site, change)
		require.Equal(t, [4]int{0, orders, 0, 0}, p.counts())
		require.Len(t, p.Effects, fields)
		for _, e := range p.Effects {
			require.NotContains(t, e.Field, "0903112233")
			require.Equal(t, orders, e.Runs)
			require.Len(t, e.Examples, 3)
		}
	}
}
