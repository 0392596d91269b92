package classifier

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/ledger"
)

// A busyWriter counts the direct jobs that it is offered, and takes none.
type busyWriter struct{ offers atomic.Int32 }

func (w *busyWriter) Claim(*ledger.Entry, any, func()) ledger.Claim {
	w.offers.Add(1)
	return nil
}

func TestNoRecordOfABatchWaitsBehindTheSlotsOfOthers(t *testing.T) {
	s, writer := open(t, ""), new(busyWriter)
	s.ledger.SetWriter(writer)
	s.start()

	s.publish("script", "", rows(maxParallelRecords+1))
	s.settle()
	require.Zero(t, writer.offers.Load())
	require.Equal(t, maxParallelRecords+1, s.count(bus.Jobs))

	s.publish("script", "", `{"rows":[{"id":"a"},{"id":"b"}]}`)
	s.settle()
	require.EqualValues(t, 2, writer.offers.Load())
}
