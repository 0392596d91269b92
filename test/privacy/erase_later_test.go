package privacy

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/test/internal/rig"
)

const followed = `
version: 1
channels: {packing: {type: webhook, url: "${CHANNEL}/packing"}}
watchdog: {every: 200ms}
shops:
  hoa:
    notify: [packing]
    sources: {forms: {platform: token, secrets: ["${SECRET}"], event: .type, records: ".orders[]"}}
    destinations: {books: {type: http, name: Sổ cái, url: "${WAREHOUSE}", timeout: 2s, settle: 50ms}}
    flows: [slip]
flows:
  slip:
    on: {source: forms, events: [order], updates: [edit, cancel]}
    key: .so
    cancel_when: $event.type == "cancel"
    steps:
      - {name: pause, when: .waits == true, wait: 1h}
      - name: book
        to: books
        path: /slips
        body: {order: .so, ref: .ref, for: .f5}
        amend: {path: /edits, body: {order: .so}}
        undo: {path: /voids, body: {order: .so}}
`

func buyersOrder(number, ref string) map[string]any {
	return map[string]any{"so": number, "ref": ref, "f5": buyer, "phone": phone}
}

func TestAnErasedOrderThatIsEditedOrCancelledGoesToAPerson(t *testing.T) {
	t.Parallel()
	site := rig.New(t, followed)
	server := site.Serve()
	send := func(kind string, orders ...any) {
		post(t, server, "hoa/forms", rig.Secret, batch(kind, orders...))
		site.AwaitIdle()
	}
	waiting := buyersOrder("DH-4", "a")
	waiting["waits"] = true
	all := []any{buyersOrder("DH-1", "a"), buyersOrder("DH-2", "a"), buyersOrder("DH-3", "a"), waiting}
	send("order", all...)
	send("edit", buyersOrder("DH-1", "b"))
	edited := site.AwaitState("DH-2", "done")
	_, page := hire(t, site, server, "vy", "viewer", "hoa").page(t, "/runs/"+site.AwaitState("DH-1", "done").ID)
	assert.Equal(t, 2, strings.Count(page, "→ Sổ cái"), "the step and its amendment")
	written := len(site.Warehouse.Requests())
	require.Equal(t, 1, erase(t, site, "hoa", "--match", phone, "--yes").Unfinished)

	send("order", all...)
	send("edit", buyersOrder("DH-1", "b"))
	site.RequireInbox(map[string]string{})
	send("edit", buyersOrder("DH-2", "b"))
	send("cancel", buyersOrder("DH-3", "a"))
	site.RequireInbox(map[string]string{"DH-2": "changed", "DH-3": "changed"})
	site.Await("the notices", func() bool {
		return site.Channel.Received("changed", "DH-2") && site.Channel.Received("changed", "DH-3")
	})
	shown := site.MustRun("show", edited.ID)
	assert.Contains(t, shown, "edited after its buyer's data was erased")
	assert.NotContains(t, shown, "pending", "its steps were made")
	assert.Empty(t, marksIn(strings.Join(site.Messages("KV_RUNS"), "\n")))

	site.MustRun("confirm", "DH-2")
	assert.Contains(t, site.MustRun("confirm", "--shop", "hoa", "--class", "changed", "--note", "told "+buyer), "1 closed")
	assert.Empty(t, marksIn(strings.Join(site.Messages("KV_RUNS"), "\n")))
	send("edit", buyersOrder("DH-2", "b"), buyersOrder("DH-1", "a"))
	send("cancel", buyersOrder("DH-3", "a"), buyersOrder("DH-3", "a"))
	site.RequireInbox(map[string]string{})
	assert.Len(t, site.Runs("state=done"), 2)
	assert.Len(t, site.Runs("state=closed"), 2)
	assert.Len(t, site.Warehouse.Requests(), written)
	assert.Len(t, site.Channel.Notices("changed"), 2)
}

func TestTheRestOfABatchIsStillAnEvent(t *testing.T) {
	t.Parallel()
	site := rig.NewSplit(t, followed)
	server := site.Serve()
	post(t, server, "hoa/forms", rig.Secret, batch("order", buyersOrder("DH-1", "a"), otherBuyer("DH-2", "a")))
	site.AwaitRuns("state=done", 2)
	site.AwaitIdle()
	require.Equal(t, 1, erase(t, site, "hoa", "--match", phone, "--yes").Batches)

	var list api.EventList
	require.NoError(t, json.Unmarshal([]byte(site.MustRun("events", "--json")), &list))
	require.Len(t, list.Events, 1)
	shown := site.Get("/events/" + list.Events[0].ID)
	assert.Contains(t, shown, "DH-2")
	assert.NotContains(t, shown, "DH-1")

	site.Configure(`
shops: {hoa: {flows: [slip, bill]}}
flows: {bill: {on: {source: forms, events: [order]}, key: .so, steps: [{name: bill, to: books, path: /bills, body: {order: .so}}]}}`)
	var plan struct{ Events int }
	require.NoError(t, json.Unmarshal([]byte(site.MustRun("plan", "--json")), &plan))
	assert.Equal(t, 1, plan.Events)
	site.Post("/reload", "{}")
	site.Post("/shops/hoa/flows/bill/rerun", `{"since": "1h"}`)
	site.AwaitRuns("flow=bill&state=done", 1)
	assert.Len(t, site.Warehouse.Slips("bills", ""), 1)
	assert.Len(t, site.Warehouse.Slips("bills", "DH-2"), 1)

	site.AwaitIdle()
	server.Stop()
	require.NoError(t, site.JetStream().DeleteStream(t.Context(), "KV_RUNS"))
	site.Configure()
	site.Serve()
	site.AwaitState("DH-2", "dead")
	site.RequireInbox(map[string]string{"DH-2": "unknown"})
	assert.Len(t, site.Warehouse.Slips("slips", ""), 2)
}

func TestAnErasureReachesTheIndexOfAnotherProcess(t *testing.T) {
	t.Parallel()
	site := rig.NewSplit(t, followed)
	server := site.Serve("receiver", "classifier", "writer", "console")
	site.Serve("watchdog")
	indexHas := func(text string) (found bool) {
		files, _ := filepath.Glob(filepath.Join(site.Dir, "process-2", "index.db*"))
		for _, file := range files {
			data, _ := os.ReadFile(file) // it may have just been replaced
			found = found || bytes.Contains(data, []byte(text))
		}
		return found
	}
	post(t, server, "hoa/forms", rig.Secret, batch("order", buyersOrder("DH-1001", "a"), otherBuyer("DH-1002", "a")))
	site.Await("the other index to have the order", func() bool { return indexHas("DH-1001") })
	erase(t, site, "hoa", "--match", phone, "--yes")
	site.Await("the other index to lose only that order", func() bool { return !indexHas("DH-1001") && indexHas("DH-1002") })
}
