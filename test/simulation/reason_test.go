package simulation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
)

func TestAReasonHidesThePeopleThatEarlierStepsFound(t *testing.T) {
	oneWrite(t, "", `}, {name: ship, to: kho, path: '/ship/\(.id)', body: $steps.slip`, func(t *testing.T, w *world) {
		finds, echoes := works, refuses
		finds.reply.Result, echoes.reply.Reason = `{"address":"9 Hàng Mắm"}`, phrase.Verbatim("no courier serves 9 Hàng Mắm")
		w.remote.decide = func(_ *destination.Request, of write) fate {
			return map[bool]fate{true: finds, false: echoes}[of.step == "slip"]
		}
		w.admit(1)
		require.True(t, w.await(time.Minute, func() bool { return w.count(run.Dead) == 1 }))
		e, err := w.ledger.Get(w.ctx, w.ids[0])
		require.NoError(t, err)
		require.Equal(t, "no courier serves ***", e.Death.Reason)
	})
}
