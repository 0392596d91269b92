package watchdog

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestATaskThatKeepsFailingFiresOnceAndResolvesOnce(t *testing.T) {
	t.Parallel()
	reconciled := []string{"/slips}]", "/slips}]\n    reconcile: {source: {to: kho, path: /orders, items: .}}",
		"max_wait: 24h", "budget: {calls: 1}"} // so that the list fails at once
	for damaged, c := range map[string]struct {
		task  string
		edits []string
	}{
		"trimmed":                     {"retention", []string{"version: 1", "version: 1\nretention: {runs: 1s}"}},
		"reconcile.schedule.hoa.slip": {"reconcile", reconciled},
		"reconcile.reports.hoa.slip":  {"reconcile", reconciled},
	} {
		t.Run(damaged, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, c.edits...)
			f.store(1, func(r *pb.Run) { run.Skip(r, nil, time.Now()); r.CreatedAt = ago(48 * time.Hour) })
			ack, err := f.Bus.JS.Publish(t.Context(), bus.Meta.Subject(damaged), []byte("damaged"))
			require.NoError(t, err)
			f.start()
			f.start()
			states := func() (told []string) { // damage that stops the index fails other tasks too
				for _, m := range f.it.of("watchdog") {
					if strings.Contains(m.Message, "keeps failing: "+c.task+"\n") {
						told = append(told, m.State)
					}
				}
				return told
			}
			f.eventually("it fires", func() bool { return len(states()) > 0 })

			require.NoError(t, f.Bus.DeleteRevision(t.Context(), bus.Meta, damaged, ack.Sequence))
			f.eventually("it resolves", func() bool { return len(states()) > 1 })
			require.Equal(t, []string{"firing", "resolved"}, states())
		})
	}
}
