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

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

const (
	powerCuts    = 3
	ordersPerCut = 300
)

func TestPowerLoss(t *testing.T) {
	t.Run("as released", func(t *testing.T) {
		v := cutPower(t, (*rig.Site).AwaitIdle)
		require.Empty(t, v.lost)
		require.Empty(t, v.doubled)
	})
	t.Run("without syncing", func(t *testing.T) {
		mutation{"internal/store/embedded/server.go", "SyncAlways: true", "SyncAlways: false"}.use(t)
		require.NotEmpty(t, cutPower(t, awaitLastWrite).lost)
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

// cutPower takes the power from one process on the embedded server, under load. No order is sent twice.
func cutPower(t *testing.T, awaitEnd func(*rig.Site)) verdict {
	site := rig.New(t, append(layers(0), embedded)...)
	site.Timeout = 5 * time.Minute
	rig.HonourKeys(site.Warehouse)
	site.Warehouse.Follow(flaky(*seed))
	disk := newDisk(t, filepath.Join(site.Dir, "data"))
	var (
		last         atomic.Int64
		mu           sync.Mutex
		acknowledged = map[string]string{}
	)
	for range powerCuts {
		process, enough := site.Serve(), last.Load()+ordersPerCut
		shop, written := process.Shop(guardedShops[0]), rig.TotalSlips(site.Warehouse)
		var sending sync.WaitGroup
		for range 16 {
			sending.Go(func() {
				for {
					order := standin.NewOrder(last.Add(1))
					if receipt, err := shop.Send(t.Context(), order.Created()); err != nil {
						return
					} else if receipt.Status == http.StatusOK {
						mu.Lock()
						acknowledged[order.Key()] = guardedShops[0]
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
	v := compare(acknowledged, site.Warehouse) // an order whose 200 was cut off may be there or not
	t.Logf("%d cuts, %d orders acknowledged: %d writes lost, %d twice; %d dead letters",
		powerCuts, len(acknowledged), len(v.lost), len(v.doubled), len(site.Runs("state=dead")))
	return v
}
