package app

import (
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/monitor/direct"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

func TestEachRestartWaitsTwiceAsLongUntilAnHourIsCalm(t *testing.T) {
	var p patience
	after := func(calm int) (looks int) {
		for range calm {
			require.False(t, p.runsOut(false))
		}
		for !p.runsOut(true) {
			looks++
		}
		return looks + 1
	}
	p.runsOut(true) // a stall that ends counts for nothing
	require.Equal(t, looksBeforeRestart, after(1))
	require.Equal(t, 2*looksBeforeRestart, after(looksToForget-1))
	require.Equal(t, looksBeforeRestart, after(looksToForget))
}

func TestALoopThatStaysStalledRestartsTheServices(t *testing.T) {
	c := configtest.Load(t, "version: 1")
	outbox := direct.NewOutbox(config.NewLive(c), nil, zerolog.Nop()) // the config has no channel
	defer outbox.Close()
	p := &process{bus: bustest.Open(t, c), running: t.Context()}
	w := &watcher{alarm: outbox.Alarm("stalled"), stalls: map[string]phrase.Phrase{}}
	p.loops.New().Progress("classifier", 0)
	for range looksBeforeRestart {
		require.NoError(t, p.bus.Working().Err())
		w.look(t.Context(), p)
		require.False(t, w.ready())
	}
	require.Error(t, p.bus.Working().Err())
}
