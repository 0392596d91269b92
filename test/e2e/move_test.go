package e2e

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// corrected has neither key nor lookup, so only the ledger keeps a slip from being written twice.
const corrected = `
flows:
  stock-slip:
    on: {updates: [orders/updated, orders/cancelled]}
    steps:
      - name: slip
        to: kho
        path: /slips
        body: {order: .id, items: .line_items}
        amend: {method: PUT, path: '/slips/\($steps.slip.id)'}
        undo: {method: DELETE, path: '/slips/\($steps.slip.id)'}
`

// twoInstallations returns two sites whose hoa-my writes to the first one's warehouse. In each, an-nhien has its own.
func twoInstallations(t *testing.T, layers ...string) (from, to *rig.Site, file string) {
	layers = append([]string{corrected, secondShop}, layers...)
	from, to = alone(t, layers...), rig.New(t, append([]string{rig.Shop, quick}, layers...)...)
	from.AddWarehouse("SECOND_WAREHOUSE")
	to.AddWarehouse("SECOND_WAREHOUSE")
	to.Warehouse, to.Env = from.Warehouse, append(to.Env, "WAREHOUSE="+from.Warehouse.URL)
	return from, to, filepath.Join(t.TempDir(), "hoa-my.backup")
}

// orderOf has no version, so only the order of arrival tells which record is the newest.
func orderOf(id, quantity int) standin.Order {
	order := standin.NewOrder(int64(id))
	order.Items[0].Quantity = quantity
	return order
}

func edited(id, quantity int) standin.Webhook { return orderOf(id, quantity).Webhook("orders/updated") }

// requireSlips requires one slip of this quantity for each order, or none for 0, and that nobody is needed.
func requireSlips(t *testing.T, site *rig.Site, want map[int]int) {
	t.Helper()
	site.RequireInbox(map[string]string{})
	for id, quantity := range want {
		slips := site.Warehouse.Slips("slips", fmt.Sprint(id))
		require.Len(t, slips, min(quantity, 1), "order %d", id)
		require.LessOrEqual(t, rig.Posts(site.Warehouse, "slips", fmt.Sprint(id)), 1, "order %d", id)
		if quantity > 0 {
			require.Equal(t, quantity, slips[0].Items[0].Quantity, "order %d", id)
		}
	}
}

func requireRefusal(t *testing.T, site *rig.Site, want string, args ...string) {
	t.Helper()
	out, err := site.Motlan(args...)
	require.Error(t, err, out)
	require.Contains(t, out, want)
}

// textOf returns a backup's lines, and the bodies of its messages.
func textOf(t *testing.T, path string) (text string) {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	require.NoError(t, err)
	for lines := json.NewDecoder(unpacked); ; {
		var raw json.RawMessage
		var line struct{ Message struct{ Header, Data []byte } }
		if err := lines.Decode(&raw); err != nil {
			require.ErrorIs(t, err, io.EOF)
			return text
		}
		require.NoError(t, json.Unmarshal(raw, &line))
		text += string(raw) + string(line.Message.Header) + string(line.Message.Data)
	}
}

func TestAShopIsMovedWhileItsOrdersKeepComing(t *testing.T) {
	from, to, file := twoInstallations(t)
	from.Serve()
	serving := to.Serve()
	from.SendOrders("an-nhien", 9001, 9003)
	to.SendOrders("an-nhien", 1, 5)
	to.MustRun("pause", "hoa-my", "kho")

	// Each round brings a new order, and a resend, an edit and a cancellation of older ones. route is held during a delivery.
	var route sync.Mutex
	var rounds atomic.Int64
	var stop atomic.Bool
	var platform errgroup.Group
	target, want := from, map[int]int{}
	pace := time.NewTicker(50 * time.Millisecond)
	t.Cleanup(pace.Stop)
	platform.Go(func() error {
		for id := 1; !stop.Load(); id++ {
			hooks := []standin.Webhook{orderOf(id, 1).Created()}
			want[id] = 1
			if old := id - 5; old > 0 && old%3 == 0 {
				hooks = append(hooks, orderOf(old, 1).Created())
			}
			if old := id/2/3*3 + 1; old < id {
				hooks, want[old] = append(hooks, edited(old, id)), id
			}
			if old := id - 7; old > 0 && old%6 == 2 {
				hooks, want[old] = append(hooks, rig.Cancelled(orderOf(old, 1))), 0
			}
			for _, hook := range hooks {
				route.Lock()
				_, err := target.Deliver("hoa-my", hook)
				if route.Unlock(); err != nil {
					return err
				}
			}
			rounds.Add(1)
			<-pace.C
		}
		return nil
	})
	t.Cleanup(func() { stop.Store(true); _ = platform.Wait() })
	letPass := func(n int64) {
		end := rounds.Load() + n
		from.Await("more orders", func() bool { return rounds.Load() >= end })
	}

	letPass(12)
	from.AwaitState("3", "done")
	from.MustRun("pause", "hoa-my", "kho")
	letPass(3)
	route.Lock()
	target = to
	route.Unlock()
	to.Send(orderOf(3, 1).Created()) // it opens a run there, although it has been written
	letPass(9)
	pace.Reset(500 * time.Millisecond) // or a slow machine would have ever more to move
	require.NotContains(t, from.MustRun("backup", file, "--shop", "hoa-my"), "not paused")
	require.NotContains(t, to.MustRun("restore", file, "--shop", "hoa-my"), "doubt")
	to.MustRun("resume", "hoa-my")
	require.Contains(t, to.MustRun("restore", file, "--shop", "hoa-my"), "already")
	pace.Reset(50 * time.Millisecond)
	letPass(9)
	stop.Store(true)
	require.NoError(t, platform.Wait())

	requireSlips(t, to, want)
	require.Len(t, to.Runs("shop=an-nhien&state=done"), 5)
	require.Contains(t, textOf(t, file), "hoa-my")
	require.NotContains(t, textOf(t, file), "an-nhien")
	serving.Stop()
	to.Serve()
	require.NotContains(t, to.Get("/losses"), "found_at")
}

func TestAShopIsMovedOutOfAWholeBackupToAStoppedInstallation(t *testing.T) {
	from, to, file := twoInstallations(t)
	old := from.Serve()
	from.SendOrders("an-nhien", 1, 2)
	from.SendOrders("hoa-my", 1, 3)
	from.AwaitRuns("state=done", 5)
	from.MustRun("pause", "hoa-my", "--moving", "out")
	requireRefusal(t, from, "--not-moved", "resume", "hoa-my")
	from.Send(edited(6, 6)) // held for its order
	from.AwaitClassified()
	old.Stop()
	old = from.Serve("receiver")
	from.Send(edited(1, 7)) // neither is classified
	from.Send(orderOf(4, 4).Created())
	old.Stop()
	from.MustRun("backup", file)

	serving := to.Serve()
	requireRefusal(t, to, "motlan pause hoa-my", "restore", file, "--shop", "hoa-my")
	to.MustRun("pause", "hoa-my", "--moving", "in")
	requireRefusal(t, to, "until its restore", "resume", "hoa-my", "kho")
	to.Send(edited(1, 8))
	to.Send(rig.Cancelled(orderOf(2, 2)))
	to.Send(orderOf(3, 2).Created())
	to.Send(orderOf(6, 1).Created())
	to.AwaitClassified()
	serving.Stop()
	to.Configure("flows: {stock-slip: {key: .name}}")
	requireRefusal(t, to, "put back `key: .id`", "restore", file, "--shop", "hoa-my")
	to.Configure()
	to.MustRun("restore", file, "--shop", "hoa-my")

	to.Serve()
	to.MustRun("resume", "hoa-my")
	to.AwaitRuns("state=done", 4)
	requireSlips(t, to, map[int]int{1: 8, 2: 0, 3: 2, 4: 4})
	require.Len(t, to.Warehouse.Slips("slips", "6"), 1)
	require.Empty(t, to.Runs("shop=an-nhien"))
	require.NotContains(t, to.Get("/losses"), "found_at")
}

func TestAShopThatWasResumedAfterAWholeBackupIsMovedInDoubt(t *testing.T) {
	from, to, file := twoInstallations(t)
	old := from.Serve("console") // with no writer, the backup shows no call in flight
	from.MustRun("pause", "hoa-my")
	from.MustRun("backup", file)
	from.MustRun("resume", "hoa-my")
	old.Stop()

	to.Serve("console")
	to.MustRun("pause", "hoa-my")
	said := to.MustRun("restore", file, "--shop", "hoa-my")
	require.Contains(t, said, "in doubt")
	require.Contains(t, said, "motlan pause hoa-my --moving out")
}

func TestAShopThatWasCopiedWithoutItsFirstNameIsHeldUnderThatToo(t *testing.T) {
	const renamed = "shops: {hoa-my: {renamed_from: hoa}}"
	from, to, file := twoInstallations(t)
	from.Configure(renamed)
	from.Serve()
	from.SendOrders("hoa-my", 1, 1)
	from.AwaitState("1", "done")
	from.MustRun("pause", "hoa-my")
	from.MustRun("backup", file, "--shop", "hoa-my")

	to.Serve()
	to.MustRun("pause", "hoa-my", "--moving", "in")
	requireRefusal(t, to, "renamed_from: hoa", "restore", file, "--shop", "hoa-my")
	to.Configure(renamed)
	requireRefusal(t, to, "--moving in", "restore", file, "--shop", "hoa-my")
	to.MustRun("pause", "hoa-my", "--moving", "in")
	to.MustRun("reload", "--force")
	requireRefusal(t, to, "until its restore", "resume", "hoa-my")
	to.SendOrders("hoa-my", 1, 2)
	to.AwaitClassified()
	to.MustRun("restore", file, "--shop", "hoa-my")
	to.MustRun("resume", "hoa-my")
	to.AwaitRuns("state=done", 2)
	to.RequireOnce(1, 2)
}

func TestAMoveThatARestoreHasUndoneIsRepeatedInDoubt(t *testing.T) {
	t.Run("to its start", func(t *testing.T) { repeatUndoneMove(t, false) })
	t.Run("to its middle", func(t *testing.T) { repeatUndoneMove(t, true) })
}

func repeatUndoneMove(t *testing.T, begun bool) {
	from, to, file := twoInstallations(t)
	from.Serve("receiver", "classifier", "console")
	from.MustRun("pause", "hoa-my")
	from.SendOrders("hoa-my", 1, 1)
	from.MustRun("backup", file, "--shop", "hoa-my")

	lost, nightly := to.Serve(), file+".whole"
	to.MustRun("pause", "hoa-my", "--moving", "in")
	if environment := to.Env; begun {
		to.Env = append(slices.Clip(to.Env), "TMPDIR="+file+".absent")
		requireRefusal(t, to, "has not finished", "restore", file, "--shop", "hoa-my")
		to.Env = environment
	}
	to.MustRun("backup", nightly)
	to.MustRun("restore", file, "--shop", "hoa-my")
	to.MustRun("resume", "hoa-my")
	to.AwaitState("1", "done")
	lost.Stop()
	to.LoseData()
	to.MustRun("restore", nightly)

	to.Serve()
	said := to.MustRun("restore", file, "--shop", "hoa-my")
	to.MustRun("resume", "hoa-my")
	to.Await("the run's end", func() bool { return len(to.Runs("state=dead"))+len(to.Runs("state=done")) == 1 })
	to.RequireOnce(1, 1)
	require.Contains(t, said, "in doubt")
}

func TestAShopThatWasNotPausedIsMovedInDoubt(t *testing.T) {
	from, to, file := twoInstallations(t)
	old := from.Serve("receiver", "classifier", "console")
	from.SendOrders("hoa-my", 1, 1)
	from.AwaitRuns("state=new", 1)
	require.Contains(t, from.MustRun("backup", file, "--shop", "hoa-my"), "not paused")
	old.Stop()
	from.Serve()
	from.SendOrders("hoa-my", 2, 3)
	from.AwaitRuns("state=done", 3)
	from.MustRun("pause", "hoa-my", "kho")
	requireRefusal(t, from, "has written from this installation", "restore", file, "--shop", "hoa-my")
	requireRefusal(t, to, "add --shop hoa-my", "restore", file)

	to.Serve()
	to.MustRun("pause", "hoa-my", "kho")
	to.SendOrders("hoa-my", 2, 2)
	to.AwaitClassified()
	require.Contains(t, to.MustRun("restore", file, "--shop", "hoa-my"), "in doubt")
	to.SendOrders("hoa-my", 3, 3)
	to.SendOrders("an-nhien", 9, 9)
	to.AwaitState("9", "done")
	to.AwaitRuns("class=restored", 1)
	replayRestored(t, to)
	to.MustRun("resume", "hoa-my")
	to.AwaitRuns("state=dead&class=unknown", 3)
	to.RequireOnce(1, 3)
}
