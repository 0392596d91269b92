package classifier

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func (s *site) inquire(event bus.Stored) (report *pb.Report) {
	require.Eventually(s.t, func() bool {
		var err error
		report, err = s.bus.Inquire(s.t.Context(), &pb.Inquiry{EventSequence: event.Sequence})
		return err == nil
	}, long, tick)
	return report
}

func TestAnInquiryGivesTheRunsResultsWithoutSecrets(t *testing.T) {
	s := open(t, "")
	s.start()
	first, second := s.create(`{"id":1}`), s.create(`{"id":1,"by":"another"}`)
	s.settle()
	_, err := s.ledger.Change(t.Context(), runID("slip", "1"), func(r *pb.Run) error {
		r.State = run.Done
		r.Steps = []*pb.Step{{
			Name: "write", Done: true, Result: `{"echo":"the-secret","email":"an@example.vn","id":8202522731445525543}`,
		}}
		return nil
	})
	require.NoError(t, err)

	for event, opened := range map[bus.Stored]bool{first: true, second: false} {
		runs := s.inquire(event).Runs
		require.Len(t, runs, 1)
		require.Equal(t, []any{runID("slip", "1"), run.Done, opened}, []any{runs[0].Id, runs[0].State, runs[0].Opened})
		require.Equal(t, map[string]string{"write": `{"echo":"[secret]","email":"***","id":8202522731445525543}`},
			runs[0].Results)
	}
}

func TestAnInquiryAboutOtherEvents(t *testing.T) {
	s := open(t, "nats: {ack_wait: 1m}")
	pending := s.create(`{"id":1}`)
	held := s.steal()
	s.start()
	require.Equal(t, run.New, s.inquire(pending).Runs[0].State, "not yet in the ledger")
	require.NoError(t, held.Ack())

	unwanted, broken := s.create(`{"id":2,"test":true}`), s.create(`{"id":3,"total":0}`)
	batch := s.publish("script", "", rows(101))
	s.settle()
	require.Empty(t, s.inquire(unwanted).Runs)
	require.Equal(t, "no total", s.inquire(broken).Runs[0].Death.Reason)
	report := s.inquire(batch)
	require.Len(t, report.Runs, maxReported)
	require.True(t, report.Truncated)
}

func TestAnInquiryGivesTheItemsResultsAsAList(t *testing.T) {
	s := open(t, "")
	s.start()
	event := s.create(`{"id":1}`)
	s.settle()
	_, err := s.ledger.Change(t.Context(), runID("slip", "1"), func(r *pb.Run) error {
		r.Steps = []*pb.Step{{Name: "write", Done: true, Split: "$item.id", Items: []*pb.Step{
			{Item: "a", Done: true, Gone: true, Result: "1"}, {Item: "b", Done: true, Result: "2"}, {Item: "c", Done: true, Result: "3"},
		}}}
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, map[string]string{"write": "[2,3]"}, s.inquire(event).Runs[0].Results)
}

func TestAnInquiryAboutAnUpdate(t *testing.T) {
	s := open(t, "nats: {ack_wait: 1m}")
	stop := s.start()
	s.create(`{"id":1,"total":0}`)
	early := s.update(`{"id":2}`)
	s.settle()
	require.Empty(t, s.inquire(early).Runs, "it is held, and has no run")
	stop()

	edit := s.update(`{"id":1,"total":5}`)
	taken := s.steal()
	s.start()
	require.True(t, s.inquire(edit).Pending, "the run's state is from before the edit")
	require.NoError(t, taken.NakWithDelay(0))
	s.settle()
	require.False(t, s.inquire(edit).Pending)
}

func TestAnInquirySaysWhatARunWaitsFor(t *testing.T) {
	s := open(t, "")
	s.start()
	order := s.publish("desk", "", `{"id":1}`)
	s.settle()
	require.Equal(t, run.ForEvent, s.inquire(order).Runs[0].WaitsFor)

	s.parcels(`{"order":1,"status":"picked"},{"order":1,"status":"delivered"}`)
	s.publish("pos", "", deletion)
	s.settle()
	sleeper := s.inquire(order).Runs[0]
	require.Equal(t, []any{run.Waiting, run.ForTime}, []any{sleeper.State, sleeper.WaitsFor})
	require.InDelta(t, (7 * 24 * time.Hour).Milliseconds(), sleeper.SleepsMs, float64(long.Milliseconds()))
	require.JSONEq(t, `{"order":1,"status":"picked"}`, sleeper.Results["picked"])
}
