package classifier

import (
	"testing"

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
		require.Equal(t, map[string]string{"write": `{"echo":"[secret]","email":"an@example.vn","id":8202522731445525543}`},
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
