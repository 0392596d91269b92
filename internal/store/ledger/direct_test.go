package ledger

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An eagerWriter claims every run, and notes what it is told of each.
type eagerWriter struct {
	meanwhile func()
	told      []string
}

func (w *eagerWriter) Claim(e *Entry, _ any, _ func()) Claim {
	w.meanwhile()
	run.Claim(e.Run, &pb.Intent{Claim: "direct"})
	return w
}

func (w *eagerWriter) Send(Entry)              { w.told = append(w.told, "send") }
func (w *eagerWriter) Drop()                   { w.told = append(w.told, "drop") }
func (w *eagerWriter) Retract(context.Context) { w.told = append(w.told, "retract") }

func TestADirectWriteIsSentOnlyForAnOrderThatNeverHadARun(t *testing.T) {
	ctx, c := t.Context(), configtest.Load(t, "version: 1")
	l, err := Open(ctx, bustest.Open(t, c), config.NewLive(c))
	require.NoError(t, err)
	w := &eagerWriter{meanwhile: func() {}}
	l.SetWriter(w)
	admit := func(n int) {
		_, err := (&Direct{Ledger: l}).Admit(ctx, numbered(n))
		require.NoError(t, err)
	}
	admit(1)
	admit(1)
	w.meanwhile = func() { require.NoError(t, l.AddTrimmed(ctx, []string{numbered(2).RunID()}, time.Now())) }
	admit(2)

	require.Equal(t, []string{"send", "drop", "retract"}, w.told)
	trimmed, err := l.Get(ctx, numbered(2).RunID())
	require.NoError(t, err)
	require.NotNil(t, trimmed.UnseenSince, "its earlier run may have written")
}
