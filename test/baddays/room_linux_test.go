package baddays_test

import (
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

const diskSize = 200 << 20

var fullSize = flag.Bool("full-size", false, "leave Motlan the whole disk to fill, and send it that much more")

// serveOnSmallDisk leaves only some room above the fifth at which work is held, unless -full-size leaves all.
func serveOnSmallDisk(t *testing.T, site *rig.Site, room int) (*rig.Process, disk) {
	d := smallDisk(t, site, diskSize)
	p := site.Serve()
	if !*fullSize {
		d.take(d.free() - diskSize/5 - room)
	}
	return p, d
}

// requireHeld waits until Motlan has stopped short of the disk's end, then makes room, and waits for finished.
func requireHeld(t *testing.T, site *rig.Site, p *rig.Process, d disk, finished func() bool) {
	least := d.free()
	site.Await("work to be held", func() bool {
		least = min(least, d.free())
		return site.Channel.Received("stalled", "the disk has under")
	})
	awaitStalled(t, site, p, "the disk has under")
	// Each list waits for a round of the index, in which work that was not held would take more of the disk.
	for before, still := -1, 0; still < 20; before = d.free() {
		site.Get("/runs?limit=1")
		if least, still = min(least, d.free()), still+1; d.free() != before {
			still = 0
		}
	}
	require.False(t, finished())

	d.resize(20 * diskSize)
	site.Await("the work to go on", finished)
	awaitRecovery(t, site, p)
	require.Empty(t, p.Logged("stopping the store"))
	require.NotContains(t, p.Log(), "no space left")
	require.Greater(t, least, diskSize/50)
	t.Logf("the disk never had under %d KiB free", least>>10)
}

func TestLargeRepliesNeverFillTheDisk(t *testing.T) {
	if !mayMount(t) {
		return
	}
	orders := 300
	if *fullSize {
		orders = 3000
	}
	site := rig.New(t, rig.Shop, rig.Kho("timeout: 2m"))
	release := holdReplies(site, `{"note": "`+strings.Repeat("x", 100_000)+`"}`)
	p, d := serveOnSmallDisk(t, site, 4<<20)
	site.SendOrders("hoa-my", 1, orders)
	site.AwaitClassified()
	release()
	requireHeld(t, site, p, d, func() bool { return rig.TotalSlips(site.Warehouse) >= orders })
	site.RequireOnce(1, orders)
}

func TestBatchesOfTinyRecordsNeverFillTheDisk(t *testing.T) {
	if !mayMount(t) {
		return
	}
	const records = 5000
	batches := 1
	if *fullSize {
		batches = 80
	}
	site := rig.New(t, rig.Shop, `
shops: {hoa-my: {sources: {web: {platform: token, secrets: ["${SECRET}"], header: X-Token, records: ".[]"}}}}
flows: {stock-slip: {on: {events: null, updates: null}, label: null, cancel_when: null}}`)
	p, d := serveOnSmallDisk(t, site, 1<<20)
	site.MustRun("pause", "hoa-my", "kho") // the runs are what takes the room
	accepted := 0
	for batch := range batches {
		ids := make([]string, records)
		for i := range ids {
			ids[i] = fmt.Sprintf(`{"id":%d}`, batch*records+i)
		}
		header, body := http.Header{"X-Token": {rig.Secret}}, "["+strings.Join(ids, ",")+"]"
		status, _, err := rig.Fetch(t.Context(), http.MethodPost, p.Shop("hoa-my").URL, header, body)
		require.NoError(t, err)
		if status == http.StatusOK {
			accepted += records
		}
	}
	js := site.JetStream()
	requireHeld(t, site, p, d, func() bool {
		runs, err := js.Stream(t.Context(), "KV_RUNS")
		require.NoError(t, err)
		return int(runs.CachedInfo().State.Msgs) == accepted
	})
}
