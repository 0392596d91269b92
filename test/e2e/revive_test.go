package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/index"
)

// The embedded server forgets its jobs when it stops. No sweep may be needed to bring them back.
func TestWaitingRunsGoOnAfterARestart(t *testing.T) {
	t.Parallel()
	const orders = 300
	for name, c := range map[string]struct {
		services    []string
		deleteIndex bool
	}{
		"with every service":  {},
		"with a writer alone": {services: []string{"writer"}},
		"without the index":   {services: []string{"writer"}, deleteIndex: true},
	} {
		t.Run(name, func(t *testing.T) {
			site := alone(t, "watchdog: {every: 1h}")
			intake := site.Serve("receiver", "classifier")
			site.SendOrders("hoa-my", 1, orders)
			site.AwaitClassified()
			intake.Stop()
			if c.deleteIndex {
				require.NoError(t, os.Remove(filepath.Join(site.Dir, "data", index.FileName)))
			}
			site.Serve(c.services...)
			site.RequireOnce(1, orders)
		})
	}
}
