package ledger

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

func TestATickThatHasOpenedTheDaysRunGetsNoExtraOne(t *testing.T) {
	c := configtest.Load(t, "version: 1")
	l, err := Open(t.Context(), bustest.Open(t, c), config.NewLive(c))
	require.NoError(t, err)
	days := numbered(1)
	days.Input.EventId = "first"
	_, err = l.Admit(t.Context(), days)
	require.NoError(t, err)

	for event, want := range map[string]run.KeyKind{"first": run.PlainKey, "second": run.ExtraKey} {
		a := numbered(1)
		a.Input.EventId, a.ScheduledKey, a.Key.Kind = event, days.Key, run.ExtraKey
		a, err := l.Locate(t.Context(), a)
		require.NoError(t, err)
		require.Equal(t, want, a.Key.Kind, event)
	}
}
