package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// race makes ten calls at once, and requires that one wins and nine get 409.
func race(t *testing.T, call func(i int) error) {
	errs := make([]error, 10)
	var calls sync.WaitGroup
	for i := range errs {
		calls.Go(func() { errs[i] = call(i) })
	}
	calls.Wait()
	winners := 0
	for _, err := range errs {
		if err == nil {
			winners++
		} else {
			requireRefusal(t, err, http.StatusConflict, "")
		}
	}
	require.Equal(t, 1, winners)
}

func TestTenReplaysHaveOneWinner(t *testing.T) {
	f := setUp(t)
	id := f.answer(f.answer(f.order(1), written), refused)
	race(t, func(int) error {
		_, err := f.Replay(t.Context(), id, api.Replay{Grounds: api.Grounds{Note: "product added"}})
		return err
	})
	r := f.show(id)
	require.Equal(t, []string{"new", "tell", "done"}, []string{r.State, r.Step, r.Steps[0].State})
	require.Equal(t, []api.Decision{{
		Action: "replay", By: "Thuỷ", Note: "product added", At: r.Decisions[0].At,
		Class: "business", Reason: "no such product", Step: "tell",
	}}, r.Decisions)
}

func TestTenReplaysOfOneDeathHaveOneWinnerWhenTheRunDiesAgain(t *testing.T) {
	f := setUp(t)
	id := f.deliver("hoa", `{"id": 1, "quantity": 0}`)
	race(t, func(int) error {
		_, err := f.Replay(t.Context(), id, api.Replay{Grounds: api.Grounds{Deaths: 1}})
		return err
	})
	require.EqualValues(t, 2, f.stored(id).Deaths)
}

func TestADoubtNeedsAPersonsWordOrALookup(t *testing.T) {
	f := setUp(t)
	id := f.answer(f.order(1), lost)
	require.Equal(t, api.StepInDoubt, f.show(id).Steps[0].State)
	_, err := f.Replay(t.Context(), id, api.Replay{})
	requireRefusal(t, err, http.StatusConflict, "not_done")
	r, err := f.Replay(t.Context(), id, api.Replay{NotDone: true})
	require.NoError(t, err)
	require.True(t, r.Decisions[0].NotDone)

	_, err = f.Ledger.Change(t.Context(), f.answer(f.answer(id, written), lost), func(r *pb.Run) error {
		run.Kill(r, run.ClassExhausted, phrase.Verbatim("the lookup never answered"), time.Now())
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, "unknown", f.show(id).Class)
	_, err = f.Replay(t.Context(), id, api.Replay{})
	require.NoError(t, err)
	require.NotNil(t, run.Unsettled(f.stored(id)), "the lookup settles it, not the replay")
}

func TestConfirmGoesOnFromTheNextStep(t *testing.T) {
	f := setUp(t)
	id := f.answer(f.order(1), lost)
	r, err := f.Confirm(t.Context(), id, api.Confirm{Result: json.RawMessage(`{"slip": 9007199254740993123}`)})
	require.NoError(t, err)
	require.Equal(t, "tell", r.Step)
	require.Equal(t, `{"slip":9007199254740993123}`, f.stored(id).Steps[0].Result)
	_, err = f.Confirm(t.Context(), id, api.Confirm{})
	requireRefusal(t, err, http.StatusConflict, "only a dead run")
}

func TestConfirmAfterALateSuccessKeepsItsResult(t *testing.T) {
	f := setUp(t)
	id := f.answer(f.order(1), lost)
	_, err := f.Ledger.Change(t.Context(), id, func(r *pb.Run) error {
		late := run.AttemptEnd{Reply: run.Reply{Outcome: run.OK, Result: `"PK-1"`}, Unit: run.Unit{Step: "write"}, Intent: &pb.Intent{Claim: "claim"}}
		run.Record(r, run.Plan{{Step: "write"}, {Step: "tell"}}, run.Policy{}, late, time.Now())
		return nil
	})
	require.NoError(t, err)
	r, err := f.Confirm(t.Context(), id, api.Confirm{})
	require.NoError(t, err)
	require.Equal(t, []string{"tell", `"PK-1"`}, []string{r.Step, string(r.Steps[0].Result)})
}

func TestAssignAndDismiss(t *testing.T) {
	f := setUp(t)
	id := f.answer(f.order(1), refused)
	r, err := f.Assign(t.Context(), id, api.Assign{Owner: "Minh"})
	require.NoError(t, err)
	require.Equal(t, "Minh", r.Owner)
	_, err = f.Dismiss(t.Context(), id, api.Grounds{})
	require.NoError(t, err)
	require.Equal(t, []string{"1"}, f.keys(api.RunQuery{State: "closed"}))
	_, err = f.Replay(t.Context(), id, api.Replay{})
	requireRefusal(t, err, http.StatusConflict, "closed")
}

func TestARunWhoseFlowIsGoneCanOnlyBeDismissed(t *testing.T) {
	f := setUp(t)
	id := f.answer(f.order(1), lost)
	f.edit("  hoa: {extends: base}\n", "")
	_, err := f.Replay(t.Context(), id, api.Replay{NotDone: true})
	requireRefusal(t, err, http.StatusConflict, "no longer has the flow slip")
	_, err = f.Confirm(t.Context(), id, api.Confirm{})
	requireRefusal(t, err, http.StatusConflict, "no longer has the flow slip")
	require.Equal(t, 1, f.status().Shops[0].AwaitingPerson)
	r, err := f.Dismiss(t.Context(), id, api.Grounds{})
	require.NoError(t, err)
	require.Equal(t, "closed", r.State)
}

func TestAReplayPrefersTheLaterRecord(t *testing.T) {
	f := setUp(t)
	id := f.deliver("hoa", `{"id": 1, "quantity": 0}`)
	f.deliver("hoa", `{"id": 1, "quantity": 2}`)
	f.trimEvents()
	r := f.show(id)
	require.Equal(t, []string{`{"id":1,"quantity":0}`, `{"id":1,"quantity":2}`}, []string{string(r.FirstRecord), string(r.Record)})
	r, err := f.replayWith(id, "null")
	require.NoError(t, err)
	require.Equal(t, "new", r.State)
	require.Equal(t, `{"id":1,"quantity":2}`, f.stored(id).Input.Record)
}

func TestADecisionMadeFromAnOlderRecordDoesNotStandForAnEdit(t *testing.T) {
	f := setUp(t)
	corrected, confirmed := f.answer(f.order(1), refused), f.answer(f.order(2), refused)
	f.deliver("hoa", `{"id": 1, "quantity": 7}`)
	f.deliver("hoa", `{"id": 2, "quantity": 7}`)
	seen := api.Grounds{Revision: f.show(corrected).Revision}

	_, err := f.replayWith(corrected, `{"id": 1, "quantity": 1}`)
	requireRefusal(t, err, http.StatusConflict, fmt.Sprint("--revision ", seen.Revision))
	_, err = f.Confirm(t.Context(), confirmed, api.Confirm{})
	requireRefusal(t, err, http.StatusConflict, "edited since")
	all, err := f.ConfirmAll(t.Context(), api.Bulk{Shop: "hoa", Class: "business"})
	require.NoError(t, err)
	require.Equal(t, []int{0, 2}, []int{all.Count, len(all.Skipped)})

	_, err = f.Replay(t.Context(), corrected, api.Replay{Grounds: seen, Record: []byte(`{"id": 1, "quantity": 6}`)})
	require.NoError(t, err)
	_, err = f.Confirm(t.Context(), confirmed, api.Confirm{Grounds: api.Grounds{Revision: f.show(confirmed).Revision}})
	require.NoError(t, err)
}

func TestACorrectionKeepsWhatWasMasked(t *testing.T) {
	f := setUp(t)
	id := f.deliver("hoa", `{"id": 9007199254740993123, "quantity": 0, "phone": 912345678}`)
	_, err := f.replayWith(id, `{"id": 9007199254740993123, "quantity": 1, "mobile": "***"}`)
	requireRefusal(t, err, http.StatusUnprocessableEntity, ".mobile")
	r, err := f.replayWith(id, `{"id": 9007199254740993123, "quantity": 1, "phone": "***"}`)
	require.NoError(t, err)
	require.True(t, r.Decisions[0].Corrected)
	require.Equal(t, `{"id":9007199254740993123,"phone":912345678,"quantity":1}`, f.stored(id).Input.Record)
}

func TestReplayOfAWaitingRunTriesNow(t *testing.T) {
	f := setUp(t)
	requireTriedNow(t, f, f.answer(f.order(1), busy))
}

// Behind an open breaker no job is pulled, so a run stays new.
func TestReplayOfARunNotYetTriedTriesNow(t *testing.T) {
	f := setUp(t)
	id := f.order(1)
	requireTriedNow(t, f, id)
	require.EqualValues(t, 1, f.stored(id).Job.Ticket, "it keeps its place")
}

func requireTriedNow(t *testing.T, f *fixture, id string) {
	store, err := f.Bus.Store(t.Context(), bus.Gates)
	require.NoError(t, err)
	cooling := &pb.Gate{Breaker: &pb.Closure{Since: timestamppb.Now(), Until: timestamppb.New(time.Now().Add(time.Hour))}}
	_, err = kv.Table[*pb.Gate]{Store: store}.Swap(t.Context(), "hoa.kho", cooling, 0)
	require.NoError(t, err)
	require.True(t, f.status().Shops[0].Destinations[0].Shut[0].Until.After(time.Now()))

	_, err = f.replayWith(id, `{"id": 1}`)
	requireRefusal(t, err, http.StatusConflict, "waiting")
	r, err := f.Replay(t.Context(), id, api.Replay{})
	require.NoError(t, err)
	require.Equal(t, "try_now", r.Decisions[0].Action)
	require.Zero(t, r.DueAt)
	require.False(t, f.status().Shops[0].Destinations[0].Shut[0].Until.After(time.Now()))
}
