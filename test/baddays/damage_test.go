package baddays_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// quickChecks shortens the wait for a redelivery, and that between two checks of the store.
const quickChecks = `
nats: {ack_wait: 1s}
watchdog: {every: 500ms}
`

// quickDoubts shortens the wait before a person is asked. It is for after the damage, when few calls are made.
const quickDoubts = `shops: {hoa-my: {destinations: {kho: {timeout: 3s, settle: 50ms}}}}`

const sector = 4096

func inStore(site *rig.Site, stream string, path ...string) string {
	return filepath.Join(append([]string{site.Dir, "data", "nats", "jetstream", "$G", "streams", stream}, path...)...)
}

func firstBlock(site *rig.Site, stream string) string { return inStore(site, stream, "msgs", "1.blk") }

// spoil changes a file in place, as a disk would.
func spoil(t *testing.T, path string, change func(data []byte) []byte) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	data = change(data)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	_, err = file.Write(data)
	require.NoError(t, err)
	require.NoError(t, file.Truncate(int64(len(data))))
}

// newestOf finds the newest revision of an order's run in a block.
func newestOf(t *testing.T, data []byte, order int) int {
	t.Helper()
	at := bytes.LastIndex(data, fmt.Appendf(nil, `"#%d"`, order))
	require.Positive(t, at, "the run of order %d", order)
	return at
}

func flipNewestOf(t *testing.T, site *rig.Site, order int) {
	spoil(t, firstBlock(site, "KV_RUNS"), func(data []byte) []byte {
		data[newestOf(t, data, order)+2] ^= 1
		return data
	})
}

func zeroMiddleSector(data []byte) []byte {
	at := len(data) / 2 / sector * sector
	clear(data[at:min(at+sector, len(data))])
	return data
}

func resend(site *rig.Site, first, last int) {
	for id := first; id <= last; id++ {
		again := standin.NewOrder(int64(id))
		again.Note = "sent again"
		site.Send(again.Created())
	}
}

// sendYounger sends orders whose records show that they are younger than any damage.
func sendYounger(site *rig.Site, first, last int) {
	for id := first; id <= last; id++ {
		hook := standin.NewOrder(int64(id)).Created()
		hook.Body = fmt.Appendf(nil, `{"id": %d, "name": "#%d", "created_at": %q}`, id, id, time.Now().Add(time.Minute).Format(time.RFC3339))
		site.Send(hook)
	}
}

type loss struct {
	Stream  string
	Records int
	From    time.Time
	To      time.Time
}

func lossesOf(t *testing.T, site *rig.Site) []loss {
	var list struct{ Losses []loss }
	require.NoError(t, json.Unmarshal([]byte(site.Get("/losses")), &list))
	return list.Losses
}

func awaitTold(site *rig.Site, text string) {
	site.Await("the notice of damage to "+text, func() bool { return site.Channel.Received("damage", text) })
}

func awaitWritten(site *rig.Site, first, last int) {
	site.Await(fmt.Sprintf("the slips of orders %d to %d", first, last), func() bool {
		lost, _ := rig.WrongCounts(site.Warehouse, first, last)
		return len(lost) == 0
	})
}

func allUnknown(first, last int) map[string]string {
	classes := map[string]string{}
	for id := first; id <= last; id++ {
		classes[strconv.Itoa(id)] = "unknown"
	}
	return classes
}

// stops names the two ways in which a store is left.
var stops = map[string]func(*rig.Process){"kill -9": (*rig.Process).Kill, "clean stop": (*rig.Process).Stop}

func TestAFlippedBitInTheLedgerPutsOnlyItsRunInDoubt(t *testing.T) {
	t.Parallel()
	for name, stop := range stops {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := rig.New(t, rig.Shop, quickChecks)
			old := site.Serve()
			site.SendOrders("hoa-my", 1, 12)
			site.RequireOnce(1, 12)
			site.MustRun("user", "add", "lan", "--role", "admin")
			stop(old)
			flipNewestOf(t, site, 5) // an older revision then stands for the run
			out, _ := site.Motlan("doctor")
			require.Contains(t, out, "KV_RUNS has lost 1 record", "from the files of a stopped store")

			site.Configure(quickDoubts)
			site.Serve()
			awaitTold(site, "KV_RUNS has lost 1 record")
			resend(site, 1, 12)
			site.SendOrders("hoa-my", 13, 15) // they give no time, and the loss is known to be none of theirs
			site.RequireOnce(1, 15)
			site.RequireInbox(allUnknown(5, 5))
			require.NotContains(t, site.Get("/users"), `"disabled":true`)
			out, err := site.Motlan("doctor")
			require.Error(t, err)
			require.Contains(t, out, "KV_RUNS has lost 1 record")
		})
	}
}

func TestALostTailOfTheLedgerIsNoTornWrite(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, quickChecks)
	old := site.Serve()
	site.SendOrders("hoa-my", 1, 3)
	site.RequireOnce(1, 3)
	before, err := os.Stat(firstBlock(site, "KV_RUNS"))
	require.NoError(t, err)
	site.SendOrders("hoa-my", 4, 6)
	site.RequireOnce(1, 6)
	old.Kill()
	require.NoError(t, os.Truncate(firstBlock(site, "KV_RUNS"), before.Size())) // between two records, so that all is sound

	site.Serve("receiver").Kill() // it has mended the files and sent the classifier back, but nobody has been told
	site.Configure(quickDoubts)
	site.Serve()
	awaitTold(site, "KV_RUNS has lost 3 records")
	resend(site, 1, 6)
	site.RequireOnce(1, 6)
	site.RequireInbox(allUnknown(4, 6))
	require.Len(t, lossesOf(t, site), 1)
}

// threeWays has a flow for each way in which a doubt ends.
const threeWays = `
shops: {hoa-my: {flows: [stock-slip, looked-up, listed], sources: {web: {api: {url: "${ORDERS}", token: t}}}}}
flows:
  looked-up:
    on: {source: web, events: [orders/create]}
    key: .id
    steps: [{name: note, to: kho, path: /notes, body: {order: .id}, lookup: {path: '/notes?order=\(.id)', found: .slips}}]
  listed:
    on: {source: web, events: [orders/create]}
    key: .id
    reconcile: {target: {to: kho, path: /parcels, items: .slips, key: .order}}
    steps: [{name: parcel, to: kho, path: /parcels, body: {order: .id}}]
`

func TestADeletedLedgerIsMadeAgainFromTheEvents(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, quickChecks, threeWays)
	site.AddWarehouse("ORDERS")
	old := site.Serve()
	site.SendOrders("hoa-my", 1, 3)
	site.RequireOnce(1, 3)
	old.Stop()
	old = site.Serve("receiver", "classifier")
	site.SendOrders("hoa-my", 4, 6) // accepted, and not written
	site.Send(rig.Cancelled(standin.NewOrder(6)))
	site.AwaitClassified()
	old.Kill()
	require.NoError(t, os.RemoveAll(inStore(site, "KV_RUNS")))

	crashed := site.Start() // a second crash, as soon as the recovery has begun
	site.Await("the damage to be found", func() bool { return len(crashed.Logged("the store was damaged")) > 0 })
	crashed.Kill()
	site.Serve("receiver").Kill() // and a third, once the classifier has been sent back and before it has read anything
	site.Configure(quickDoubts)
	site.Serve()
	awaitTold(site, "KV_RUNS has lost 18 records")
	resend(site, 1, 5)
	site.AwaitRuns("flow=stock-slip&class=unknown", 5)
	site.AwaitIdle()
	for id := 1; id <= 6; id++ {
		for book, written := range map[string]bool{"slips": id <= 3, "notes": id <= 5, "parcels": id <= 5} {
			require.Len(t, site.Warehouse.Slips(book, strconv.Itoa(id)), map[bool]int{true: 1}[written], "%s of order %d", book, id)
		}
	}
	require.Len(t, site.Runs("state=dead"), 5, "a lookup or the list settles the others")
	require.Len(t, site.Channel.Notices("ledger"), 1, "only the first start's ledger was new")
}

func TestWithoutItsMarksALostLedgerDoubtsEveryOldOrder(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, quickChecks)
	old := site.Serve()
	site.SendOrders("hoa-my", 1, 3)
	site.RequireOnce(1, 3)
	old.Stop()
	require.NoError(t, os.RemoveAll(inStore(site, "KV_RUNS")))
	require.NoError(t, os.RemoveAll(filepath.Join(site.Dir, "data", "marks")))
	site.Configure(quickDoubts, `
shops: {hoa-my: {flows: [stock-slip, newer]}}
flows:
  newer:
    on: {source: web, events: [orders/create]}
    key: .id
    steps: [{name: note, to: kho, path: /notes, body: {order: .id}, lookup: {path: '/notes?order=\(.id)', found: .slips}}]`)

	site.Serve()
	awaitTold(site, "KV_RUNS has lost records")
	site.AwaitRuns("flow=newer&class=restored", 3)
	sendYounger(site, 4, 5)
	site.AwaitRuns("flow=stock-slip&class=unknown", 3)
	site.RequireOnce(1, 5)
	require.Len(t, site.Warehouse.Slips("notes", ""), 2, "a flow does not write the orders from before it")
}

func TestTheCancellationOfALostRunGoesToAPerson(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, quickChecks, `flows: {stock-slip: {on: {updates: [orders/cancelled, orders/updated]}}}`)
	old := site.Serve()
	site.SendOrders("hoa-my", 1, 2)
	site.RequireOnce(1, 2)
	old.Stop()
	require.NoError(t, os.RemoveAll(inStore(site, "KV_RUNS")))
	require.NoError(t, os.RemoveAll(inStore(site, "EVENTS"))) // so nothing opens the runs again

	site.Serve()
	site.Send(standin.NewOrder(2).Webhook("orders/updated")) // it is held for its order
	for id := range int64(3) {
		site.Send(rig.Cancelled(standin.NewOrder(id + 1)))
	}
	site.AwaitRuns("state=closed", 3)
	require.Equal(t, map[string]string{"1": "changed", "2": "changed"}, site.Inbox(), "the ledger never had the third")
	site.Await("the shop to be told", func() bool { return site.Channel.Received("changed", "#1") })

	site.MustRun("confirm", "--shop", "hoa-my", "--class", "changed", "--note", "removed by hand")
	resend(site, 1, 2)
	site.AwaitIdle()
	site.RequireInbox(map[string]string{})
	require.Equal(t, 2, rig.TotalSlips(site.Warehouse))
}

func TestDeletedEventsAndGatesAreToldAndThePauseStays(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, quickChecks)
	old := site.Serve("receiver", "console")
	site.MustRun("pause", "hoa-my", "kho")
	began := time.Now()
	site.SendOrders("hoa-my", 1, 3)
	ended := time.Now()
	old.Kill()
	require.NoError(t, os.RemoveAll(inStore(site, "EVENTS")))
	require.NoError(t, os.RemoveAll(inStore(site, "KV_GATES")))

	site.Serve()
	awaitTold(site, "EVENTS has lost 3 records stored between")
	awaitTold(site, "KV_GATES")
	events := lossesOf(t, site)[0]
	require.WithinRange(t, events.From, began.Add(-site.Timeout), began)
	require.True(t, events.To.After(ended))
	site.SendOrders("hoa-my", 1, 5)
	site.AwaitRuns("", 5)
	require.Contains(t, site.Get("/status"), "its gate was lost")
	require.Zero(t, rig.TotalSlips(site.Warehouse))
	site.MustRun("resume", "--all")
	site.RequireOnce(1, 5)
}

func TestNewOrdersAreWrittenAfterDamageToOldEventsAndToTheClassifiersState(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, quickChecks)
	old := site.Serve()
	site.SendOrders("hoa-my", 1, 30)
	site.RequireOnce(1, 30)
	old.Stop()
	spoil(t, firstBlock(site, "EVENTS"), zeroMiddleSector)
	spoil(t, inStore(site, "EVENTS", "obs", "classifier", "o.dat"), func(data []byte) []byte { return data[:3] })

	site.Serve()
	awaitTold(site, "EVENTS has lost")
	site.SendOrders("hoa-my", 31, 40)
	site.RequireOnce(1, 40)
	site.RequireInbox(map[string]string{})
	require.Len(t, site.Messages("EVENTS"), 40-lossesOf(t, site)[0].Records, "the events after the sector are kept")
}

func TestDamageIsFoundWhileRunning(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, quickChecks)
	p := site.Serve()
	site.SendOrders("hoa-my", 1, 6)
	site.RequireOnce(1, 6)
	site.Configure(quickDoubts)
	site.MustRun("reload")
	require.NoError(t, os.RemoveAll(inStore(site, "KV_RUNS")))

	awaitTold(site, "KV_RUNS has lost 6 records")
	resend(site, 1, 6)
	site.SendOrders("hoa-my", 7, 9)
	site.RequireOnce(1, 9)
	site.RequireInbox(allUnknown(1, 6))
	require.False(t, p.Ended())
}

func TestAUserWhoseDisablingIsLostStaysOut(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	old := site.Serve("console")
	site.MustRun("user", "add", "lan", "--role", "admin")
	var answer struct{ Token string }
	require.NoError(t, json.Unmarshal([]byte(site.Post("/users/lan/token", "{}")), &answer))
	status := func(p *rig.Process) int {
		status, _ := rig.MustFetch(t, http.MethodGet, "http://"+p.Admin+"/api/v1/me", "Authorization", "Bearer "+answer.Token)
		return status
	}
	require.Equal(t, http.StatusOK, status(old))
	site.MustRun("user", "disable", "lan")
	old.Kill()
	spoil(t, firstBlock(site, "KV_USERS"), func(data []byte) []byte { return data[:len(data)-1] })

	require.Equal(t, http.StatusUnauthorized, status(site.Serve("console")))
}

func TestALostLedgerOnAnOutsideServerIsFoundAtAStart(t *testing.T) {
	t.Parallel()
	site := rig.NewSplit(t, rig.Shop, quickChecks)
	old := site.Serve()
	site.SendOrders("hoa-my", 1, 3)
	site.RequireOnce(1, 3)
	old.Stop()
	require.NoError(t, site.JetStream().DeleteStream(t.Context(), "KV_RUNS"))

	site.Configure(quickDoubts)
	site.Serve()
	awaitTold(site, "KV_RUNS has lost records")
	sendYounger(site, 4, 5)
	site.RequireInbox(allUnknown(1, 3))
	site.RequireOnce(1, 5)
}

func TestOrdinaryLifeIsNoLoss(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, quickChecks, `retention: {events: 1s, runs: 1s}`)
	restart := func(stop func(), between func()) *rig.Process {
		stop()
		between()
		p := site.Serve()
		require.Empty(t, lossesOf(t, site))
		return p
	}
	p := site.Serve()
	site.SendOrders("hoa-my", 1, 20)
	site.Await("retention", func() bool { return len(site.Messages("KV_RUNS")) < 20 && len(site.Messages("EVENTS")) < 20 })
	site.SendOrders("hoa-my", 21, 40)
	data := filepath.Join(site.Dir, "data")
	p = restart(p.Kill, func() { // what a power cut leaves of a write, in a copy of the folder
		blocks, _ := filepath.Glob(inStore(site, "EVENTS", "msgs", "*.blk"))
		spoil(t, blocks[len(blocks)-1], func(data []byte) []byte { return append(data, "\x90\x01\x00\x80torn"...) })
		require.NoError(t, os.Rename(data, data+".old"))
		require.NoError(t, os.CopyFS(data, os.DirFS(data+".old")))
	})
	site.MustRun("backup", "motlan.backup")
	site.SendOrders("hoa-my", 41, 45)
	restart(p.Stop, func() { // the marks are then ahead of the store
		require.NoError(t, os.RemoveAll(filepath.Join(data, "nats")))
		site.MustRun("restore", "motlan.backup")
	})
	out, _ := site.Motlan("doctor")
	require.Contains(t, out, "no loss found")
	require.Empty(t, site.Channel.Notices("damage"))
}

func TestScheduledBackupsAreKeptRestoredAndMissed(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, quickChecks, `backup: {every: 1s, keep: 2, dir: saved}`)
	dir := filepath.Join(site.Dir, "saved")
	site.WriteFile("saved", "in the way")
	p := site.Serve()
	site.SendOrders("hoa-my", 1, 3)
	site.RequireOnce(1, 3)
	site.Await("the alert", func() bool { return site.Channel.Alerted("backup", "firing") })
	require.NoError(t, os.Remove(dir))
	site.Await("its end", func() bool { return site.Channel.Alerted("backup", "resolved") })
	site.WriteFile("saved/notes.txt", "not Motlan's")
	site.Await("three backups", func() bool { return len(p.Logged("backed up")) >= 3 })
	p.Stop()
	kept, _ := filepath.Glob(filepath.Join(dir, "*.backup"))
	require.Len(t, kept, 2)
	require.FileExists(t, filepath.Join(dir, "notes.txt"))

	site.LoseData()
	requireOwnerKept(t, filepath.Join(site.Dir, "data"), func() { site.MustRun("restore", kept[1]) })
	site.Serve()
	site.AwaitRuns("state=done", 3)
}
