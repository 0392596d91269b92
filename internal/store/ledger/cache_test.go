package ledger_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

type outbox struct{ bustest.Jobs }

func (*outbox) PublishDeadLetter(context.Context, *pb.DeadLetter) error { return nil }
func (*outbox) Now() time.Time                                          { return time.Now() }

// changedElsewhere opens a run through one ledger, and gives it ticket 2 through another.
func changedElsewhere(t *testing.T) (here *ledger.Ledger, id string) {
	runs, jobs := new(bustest.Store), new(outbox)
	here = ledger.New(runs, jobs, nil)
	a := run.Arrival{
		Shop: "shop", Flow: "flow", Key: run.Key{Text: "1", Kind: run.PlainKey},
		Plan: run.Plan{{Step: "slip", Destination: "kho"}}, Input: &pb.Input{Record: "{}"},
	}
	_, err := here.Admit(t.Context(), a)
	require.NoError(t, err)
	require.NoError(t, ledger.New(runs, jobs, nil).Revive(t.Context(), a.RunID()))
	return here, a.RunID()
}

func ticketOf(t *testing.T, l *ledger.Ledger, id string, asked uint32) uint32 {
	e, err := l.GetForJob(t.Context(), id, asked)
	require.NoError(t, err)
	return e.Job.Ticket
}

func TestAStaleCachedRunCannotBeSavedAndIsReturnedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, id := changedElsewhere(t)
		stale, err := l.GetForJob(t.Context(), id, 1)
		require.NoError(t, err)
		require.EqualValues(t, 1, stale.Job.Ticket, "it was read, not handed over")
		require.ErrorIs(t, l.Save(t.Context(), &stale), kv.ErrConflict)
		require.EqualValues(t, 2, ticketOf(t, l, id, 1))
	})
}

func TestAnotherTicketOrALateJobReadsTheLedger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, id := changedElsewhere(t)
		require.EqualValues(t, 2, ticketOf(t, l, id, 2))

		l, id = changedElsewhere(t)
		time.Sleep(time.Minute)
		require.EqualValues(t, 2, ticketOf(t, l, id, 1))
	})
}
