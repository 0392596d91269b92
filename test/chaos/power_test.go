//go:build chaos

package chaos

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/harness"
	"github.com/motlan/motlan/test/internal/rig"
)

const (
	powerCuts    = 3
	ordersPerCut = 300
	diskSize     = 64 << 20
)

func TestPowerLoss(t *testing.T) {
	require.Zero(t, os.Geteuid(), "mounting a loop device needs root")
	t.Run("as released", func(t *testing.T) {
		v := cutPower(t)
		require.Empty(t, v.lost)
		require.Empty(t, v.doubled)
	})
	t.Run("without syncing", func(t *testing.T) {
		mutation{"internal/bus/embedded.go", "SyncAlways: true", "SyncAlways: false"}.use(t)
		require.NotEmpty(t, cutPower(t).lost)
	})
}

// cutPower takes the power from one process on the embedded server, under load. No order is sent twice.
func cutPower(t *testing.T) verdict {
	site := rig.New(t, append(layers(0), embedded)...)
	site.Patience = 5 * time.Minute
	site.Warehouse.HonourKeys()
	site.Warehouse.Follow(flaky(*seed))
	disk := newDisk(t, filepath.Join(site.Dir, "data"))
	var (
		last         atomic.Int64
		mu           sync.Mutex
		acknowledged = map[string]string{}
	)
	for range powerCuts {
		process, enough := site.Serve(), last.Load()+ordersPerCut
		shop, written := process.Shop(guardedShops[0]), site.Warehouse.Total()
		var sending sync.WaitGroup
		for range 16 {
			sending.Go(func() {
				for {
					order := harness.NewOrder(last.Add(1))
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
			return last.Load() >= enough && site.Warehouse.Total() >= written+ordersPerCut/5
		})
		process.Kill()
		disk.losePower()
		sending.Wait()
	}
	site.Serve()
	site.AwaitIdle()
	v := compare(acknowledged, site.Warehouse) // an order whose 200 was cut off may be there or not
	t.Logf("%d cuts, %d orders acknowledged: %d writes lost, %d twice; %d dead letters",
		powerCuts, len(acknowledged), len(v.lost), len(v.doubled), len(site.Runs("state=dead")))
	return v
}

// A disk is an ext4 file system on a loop device.
type disk struct {
	t          *testing.T
	image, dir string
}

func newDisk(t *testing.T, dir string) disk {
	d := disk{t, filepath.Join(t.TempDir(), "disk"), dir}
	require.NoError(t, os.WriteFile(d.image, nil, 0o600))
	require.NoError(t, os.Truncate(d.image, diskSize))
	require.NoError(t, os.Mkdir(dir, 0o700))
	d.run("mkfs.ext4", "-q", "-b", "4096", "-E", "lazy_itable_init=0,lazy_journal_init=0", d.image)
	d.mount()
	t.Cleanup(d.unmount)
	return d
}

// losePower keeps only what has reached the device. What the kernel still holds in memory goes to the old image.
func (d disk) losePower() {
	copied := d.image + ".copy"
	for settled := false; !settled; { // a copy that is still true is of one moment, whatever the kernel was writing
		d.run("cp", d.image, copied)
		settled = exec.Command("cmp", "-s", d.image, copied).Run() == nil
	}
	d.unmount()
	require.NoError(d.t, os.Rename(copied, d.image))
	d.mount()
}

// mount turns the journal's timer down, so that only a sync makes anything last. unmount frees the device.
func (d disk) mount()   { d.run("mount", "-o", "loop,commit=600", d.image, d.dir) }
func (d disk) unmount() { d.run("umount", d.dir) }

func (d disk) run(command string, args ...string) {
	out, err := exec.Command(command, args...).CombinedOutput()
	require.NoError(d.t, err, "%s: %s", command, out)
}
