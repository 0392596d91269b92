//go:build chaos

package chaos

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// A mutation takes a safeguard out of one file, for one build.
type mutation struct{ file, old, replacement string }

// use makes the test run a binary built with the mutation.
func (m mutation) use(t *testing.T) {
	original, err := filepath.Abs(filepath.Join("..", "..", m.file))
	require.NoError(t, err)
	source, err := os.ReadFile(original)
	require.NoError(t, err)
	require.Equal(t, 1, strings.Count(string(source), m.old), "%s has changed; update the mutation", m.file)
	mutated, overlay := filepath.Join(t.TempDir(), "mutated.go"), filepath.Join(t.TempDir(), "overlay.json")
	require.NoError(t, os.WriteFile(mutated, []byte(strings.Replace(string(source), m.old, m.replacement, 1)), 0o600))
	replace, err := json.Marshal(map[string]map[string]string{"Replace": {original: mutated}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, replace, 0o600))
	t.Setenv("MOTLAN_BINARY", rig.Build(t, "github.com/motlan/motlan/cmd/motlan", "motlan", "-overlay", overlay))
}

// holdSlips has the warehouse make slips without answering, so that a kill is sure to fall inside a write.
func holdSlips(w *world) func() {
	var held atomic.Bool
	w.site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if !r.Writes() || r.Book != "slips" {
			return nil
		}
		held.Store(true)
		return standin.Commit(rig.Hang)
	})
	w.await("a slip to be held", held.Load)
	return func() { w.site.Warehouse.Follow(w.books.treat) }
}

func TestTheCheckerNoticesEachBrokenPromise(t *testing.T) {
	const events = 1500
	killInBurst := []fault{inBurst(events/3, 0, hurtService(loneHost, kill))}
	killInWrite := []fault{holdSlips, hurtService(loneHost, kill)}
	for _, c := range []struct {
		name string
		mutation
		faults []fault
		found  flaw
	}{
		{"1 the receiver answers before it stores", mutation{
			"services/receiver/hook.go", "stored, err := rc.Bus.PublishEvent(ctx, event)",
			"stored, err := bus.Stored{ID: event.Hash()}, error(nil)\n" +
				"time.AfterFunc(time.Second, func() { rc.Bus.PublishEvent(context.WithoutCancel(ctx), event) })",
		}, killInBurst, lost},
		{"2 the intent is not stored", mutation{
			"internal/store/ledger/ledger.go", "size int) error {\n",
			"size int) error {\nif e.Job != nil && run.Current(e.Run).GetIntent() != nil {\nreturn nil\n}\n",
		}, killInWrite, twice},
		{"2 an unknown outcome is retried blindly", mutation{
			"internal/core/run/next.go",
			"case !d.Lookup || !d.LookupFirst && !d.run.AskFirst && d.step.GetMade() == 0:\n\t\treturn d.send(d.step.GetDoubt())",
			"case true:\n\t\treturn d.send(nil)",
		}, killInWrite, twice},
		{"3 a dead letter is not told", mutation{
			"services/watchdog/notifier/notifier.go", "err := nf.tellDeath(ctx, e.Run);", "err := error(nil);",
		}, killInBurst, untold},
		{"4 an edit restarts a dead letter", mutation{
			"internal/core/run/admit.go", "stopped := r.State == Dead &&", "stopped := false &&",
		}, killInBurst, restarted},
		{"5 the shops share one gate", mutation{
			"services/writer/writer.go", "w.limiters.For(to)", `w.limiters.For(c.Destination(c.ShopByID("` + slowShop + `"), "kho"))`,
		}, []fault{hangWarehouse}, delayed},
		{"6 the last record to arrive counts as the newest", mutation{
			"internal/core/run/version.go", "case order < 0, versioned", "case versioned",
		}, killInBurst, wrong},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.use(t)
			w := newWorld(t, 15*time.Second)
			w.startAlone()
			const hold = 5 * time.Second // for the clerk to see the refused orders before their edits come
			w.play(plan{[]round{{c.faults, hold}}, events, 5 * time.Millisecond})
			require.NotEmpty(t, w.judge()[c.found])
		})
	}
}
