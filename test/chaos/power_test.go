//go:build chaos

package chaos

import (
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

const (
	powerCuts    = 3
	ordersPerCut = 300
)

func TestPowerLoss(t *testing.T) {
	t.Run("as released", func(t *testing.T) {
		site, disk := newPoweredSite(t)
		v := cutPower(t, site, disk, (*rig.Site).AwaitIdle)
		require.Empty(t, v[lost])
		require.Empty(t, v[twice])
		require.Empty(t, v[wrong])
	})
	t.Run("without syncing", func(t *testing.T) {
		mutation{"internal/store/embedded/server.go", "SyncAlways: true", "SyncAlways: false"}.use(t)
		site, disk := newPoweredSite(t)
		// Otherwise a cut may take the streams themselves, and Motlan would refuse to start with nothing to count.
		site.Serve().Stop()
		disk.flush()
		require.NotEmpty(t, cutPower(t, site, disk, awaitLastWrite)[lost])
	})
}

// awaitLastWrite is for a store so torn that its queues may never empty. No lease or backoff here lasts half a minute.
func awaitLastWrite(site *rig.Site) {
	written, since := rig.TotalSlips(site.Warehouse), time.Now()
	site.Await("the writes to end", func() bool {
		if now := rig.TotalSlips(site.Warehouse); now != written {
			written, since = now, time.Now()
		}
		return time.Since(since) > 30*time.Second
	})
}

const poweredShop = "hoa-my"

// newPoweredSite is one process's site, with its data on a disk that can lose power. Nothing runs yet.
func newPoweredSite(t *testing.T) (*rig.Site, disk) {
	rigsSecret := `shops: {` + poweredShop + `: {sources: {web: {secrets: ["${SECRET}"]}}}}`
	site := rig.New(t, append(newOrdersOnly.layers(), embedded, rigsSecret)...)
	site.Timeout = 5 * time.Minute
	rig.HonourKeys(site.Warehouse)
	return site, newDisk(t, filepath.Join(site.Dir, "data"), smallDisk)
}

// cutPower takes the power from one process on the embedded server, under load. No order is sent twice.
func cutPower(t *testing.T, site *rig.Site, disk disk, awaitEnd func(*rig.Site)) verdict {
	site.Warehouse.Follow(flaky)
	var (
		last         atomic.Int64
		mu           sync.Mutex
		acknowledged = map[string]*life{}
	)
	for range powerCuts {
		process, enough := site.Serve(), last.Load()+ordersPerCut
		site.Post("/resume", "{}") // a store that has lost its gates starts paused
		shop, written := process.Shop(poweredShop), rig.TotalSlips(site.Warehouse)
		var sending sync.WaitGroup
		for range 16 {
			sending.Go(func() {
				for {
					order := newOrder(shopNamed(poweredShop), int(last.Add(1)))
					if receipt, err := shop.Send(t.Context(), order.unsent[0].webhook()); err != nil {
						return
					} else if receipt.Status == http.StatusOK {
						mu.Lock()
						acknowledged[order.newest.Key()] = order
						mu.Unlock()
					}
				}
			})
		}
		site.Await("the load to be under way", func() bool {
			return last.Load() >= enough && rig.TotalSlips(site.Warehouse) >= written+ordersPerCut/5
		})
		process.Kill()
		disk.losePower()
		sending.Wait()
	}
	site.Serve()
	awaitEnd(site)
	v := verdict{}
	v.compare(acknowledged, pagesOf(site.Warehouse), nil) // an order whose 200 was cut off may be there or not
	t.Logf("%d cuts, %d orders acknowledged: %d writes lost, %d twice; %d dead letters",
		powerCuts, len(acknowledged), len(v[lost]), len(v[twice]), len(site.Runs("state=dead")))
	return v
}
