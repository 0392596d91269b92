package simulation

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	"github.com/motlan/motlan/services/writer"
)

const largeResult = 256 << 10

// A slowStore takes a large run only once it is freed.
type slowStore struct {
	kv.Store
	freed chan struct{}
}

func (s slowStore) Swap(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	if len(value) > largeResult {
		<-s.freed
	}
	return s.Store.Swap(ctx, key, value, revision)
}

func TestCallsStopWhileTooManyBytesOfResultsWaitForTheLedger(t *testing.T) {
	const orders, fitting, concurrency = 60, 32, 8
	sharedChannel(t, 1, 0, "", func(t *testing.T, w *world) {
		var calls atomic.Int64
		result := `"` + strings.Repeat("x", largeResult-2) + `"`
		w.serve = func(context.Context, *destination.Request) run.Reply {
			calls.Add(1)
			return run.Reply{Outcome: run.OK, Result: result}
		}
		ctx, p := w.newProcess()
		runs := slowStore{&w.runs, make(chan struct{})}
		w.running.Go(func() {
			_ = writer.Run(ctx, writer.Options{
				Config: w.live, Jobs: p, Caller: p, AckWait: w.jobs.AckWait, Log: zerolog.Nop(),
				Ledger: ledger.New(runs, p, w.live), Gates: gatestore.New(&w.gates, time.Now),
			})
		})
		w.admitAt(0, orders)
		time.Sleep(time.Minute)
		made := calls.Load()
		close(runs.freed)
		require.EqualValues(t, fitting+concurrency, made)
		require.True(t, w.await(time.Hour, w.allDone))
		require.EqualValues(t, orders, calls.Load())
	})
}
