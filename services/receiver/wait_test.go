package receiver

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// answering stands in for the classifier, and reports one run in the state that it is given.
func (s *site) answering(state func(asked int32) pb.State) *atomic.Int32 {
	var asked atomic.Int32
	go func() {
		_ = s.bus.AnswerInquiries(s.t.Context(), func(*pb.Inquiry) (*pb.Report, error) {
			return &pb.Report{Runs: []*pb.Standing{{
				Id: "r", State: state(asked.Add(1)), Opened: true,
				Results: map[string]string{"slip": `{"id":8202522731445525543}`},
			}}}, nil
		})
	}()
	return &asked
}

func (s *site) sendWaiting(name, wait string) answer {
	return s.do("/hooks/a/"+name+"?wait="+wait, signed(name, `{"id":1}`))
}

func TestASecondClickGetsTheFirstClicksResult(t *testing.T) {
	s := start(t, "", "")
	s.answering(func(asked int32) pb.State { return map[bool]pb.State{true: run.Running, false: run.Done}[asked < 3] })
	const rest = `,"results":{"slip":{"id":8202522731445525543}}}]`
	require.Contains(t, s.sendWaiting("token", "1h").text, `"runs":[{"id":"r","state":"done","created":true`+rest)
	require.Contains(t, s.sendWaiting("token", "1h").text, `"runs":[{"id":"r","state":"done","created":false`+rest)
}

func TestAWaitThatRunsOutIsStill200(t *testing.T) {
	s := start(t, "", "")
	alone := s.sendWaiting("hmac", "50ms")
	require.JSONEq(t, `{"event":"`+alone.Event+`","duplicate":false,"ended":false,"runs":[]}`, alone.text)

	asked := s.answering(func(int32) pb.State { return run.Waiting })
	require.Eventually(t, func() bool { s.sendWaiting("hmac", "50ms"); return asked.Load() > 0 }, long, tick)
	a := s.sendWaiting("hmac", "50ms")
	require.Equal(t, http.StatusOK, a.status)
	require.Contains(t, a.text, `"state":"waiting"`)
	require.Contains(t, a.text, `"ended":false`)
}

func TestStoppingAnswersThoseWhoWait(t *testing.T) {
	s := start(t, "", "")
	asked := s.answering(func(int32) pb.State { return run.Waiting })
	answered := make(chan answer)
	go func() { answered <- s.sendWaiting("token", "1m") }()
	require.Eventually(t, func() bool { return asked.Load() > 0 }, long, tick)
	s.stop()
	require.Contains(t, (<-answered).text, `"state":"waiting"`)
}

func TestPastItsPlacesAShopGetsOneInquiryAndItsNeighbourStillWaits(t *testing.T) {
	s := start(t, "", "")
	var doneAt atomic.Int32
	asked := s.answering(func(n int32) pb.State {
		return map[bool]pb.State{true: run.Done, false: run.Waiting}[n == doneAt.Load()]
	})
	require.Eventually(t, func() bool { _, err := s.bus.Inquire(t.Context(), &pb.Inquiry{}); return err == nil }, long, tick)
	rc := &receiver{Options: Options{Bus: s.bus}, waiters: fair.NewBudget(waiterLimits)}
	rc.waiters.TryAcquire("a", waiterLimits.Shared)
	before := asked.Load()
	require.Len(t, rc.await(t.Context(), "a", bus.Stored{}, long).GetRuns(), 1)
	require.Equal(t, before+1, asked.Load())

	doneAt.Store(before + 4)
	require.True(t, ended(rc.await(t.Context(), "b", bus.Stored{}, long)))
}

func TestWaitNeedsAUnitAndIsNotForPresets(t *testing.T) {
	s := start(t, "", "")
	require.Equal(t, http.StatusBadRequest, s.sendWaiting("token", "10").status)
	require.Zero(t, s.count(bus.Events))
	require.NotContains(t, s.sendWaiting("haravan", "1m").text, "runs")
}

func TestARunThatSleepsPastTheWaitIsAnsweredOnceItHasTheEvent(t *testing.T) {
	s := start(t, "", "")
	var asked atomic.Int32
	go func() {
		_ = s.bus.AnswerInquiries(t.Context(), func(*pb.Inquiry) (*pb.Report, error) {
			sleeper := &pb.Standing{Id: "r", State: run.Waiting, WaitsFor: run.ForTime, SleepsMs: 3_600_000}
			return &pb.Report{Pending: asked.Add(1) < 3, Runs: []*pb.Standing{sleeper}}, nil
		})
	}()
	a := s.sendWaiting("token", "1m")
	require.Contains(t, a.text, `"waits_for":"time"`)
	require.Contains(t, a.text, `"ended":false`)
	require.EqualValues(t, 3, asked.Load())
}
