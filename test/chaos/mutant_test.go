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
	t.Setenv("MOTLAN_BINARY", build(t, "github.com/motlan/motlan/cmd/motlan", "motlan", "-overlay", overlay))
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
	return func() { w.site.Warehouse.Follow(flaky(w.load.seed)) }
}

func TestTheCheckerNoticesAMissingSafeguard(t *testing.T) {
	doubled := func(v verdict) []string { return v.doubled }
	killWriters := round{[]fault{holdSlips, hurtService("writer-1", kill), hurtService("writer-2", kill)}, time.Second}
	cutReceiver := round{[]fault{hurtService("receiver-1", partition)}, 10 * time.Second}
	for name, c := range map[string]struct {
		mutation
		round round
		harm  func(verdict) []string
	}{
		"the intent is not stored": {mutation{
			"services/writer/attempt.go",
			"if err := a.save(ctx); err != nil {\n\t\ta.seen", "if err := error(nil); err != nil {\n\t\ta.seen",
		}, killWriters, doubled},
		"an unknown outcome is retried blindly": {mutation{
			"internal/core/run/next.go",
			"case !d.Lookup || !d.LookupFirst && !d.run.AskFirst && d.step.GetMade() == 0:\n\t\treturn d.send(d.step.GetDoubt())",
			"case true:\n\t\treturn d.send(nil)",
		}, killWriters, doubled},
		"the receiver does not mind a failure to store": {mutation{
			"services/receiver/hook.go",
			"if err != nil {\n\t\treturn nil, &refusal{cannotStore", "if false {\n\t\treturn nil, &refusal{cannotStore",
		}, cutReceiver, func(v verdict) []string { return v.lost }},
	} {
		t.Run(name, func(t *testing.T) {
			c.use(t)
			w := newWorld(t, *seed)
			w.play([]round{c.round, c.round}, 2500)
			v := compare(w.load.acknowledged, w.site.Warehouse)
			w.note("%d orders: %d writes lost, %d twice", len(w.load.acknowledged), len(v.lost), len(v.doubled))
			require.NotEmpty(t, c.harm(v))
		})
	}
}
