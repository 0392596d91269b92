package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// lose takes the queue away, times over. held says whether a writer had the job each time.
func (s *story) lose(times int, held bool) *story {
	for range times {
		if held {
			s.Job.Holder = 7
		}
		Revive(s.Run, s.now)
	}
	return s
}

func TestARevivedJobReplacesTheLostOneAndCountsTheLoss(t *testing.T) {
	s := newStory(t, nil)
	lost := s.Job.Ticket
	require.False(t, WasRevived(s.Run))
	s.lose(1, true)
	require.True(t, WasRevived(s.Run) && NeedsJob(s.Run))
	require.False(t, IsCurrentJob(s.Run, lost, 7))
}

func TestOnlyLossesInAWritersHandsKillAJob(t *testing.T) {
	newStory(t, nil).lose(MaxLosses, true).is("new slip")
	newStory(t, nil).lose(MaxLosses+1, true).is("dead exhausted")
	newStory(t, nil).lose(3*MaxLosses, false).is("new slip")

	backingOff := newStory(t, nil).write(Retry)
	due := backingOff.Job.Due.AsTime()
	backingOff.now = due.Add(-1)
	backingOff.lose(3*MaxLosses, true).is("waiting slip")
	require.Equal(t, due, backingOff.Job.Due.AsTime())

	calling := newStory(t, nil)
	calling.begin()
	calling.lose(MaxLosses+1, true).is("dead unknown")
}

func TestAFinishedAttemptClearsTheLosses(t *testing.T) {
	require.False(t, WasRevived(newStory(t, nil).lose(MaxLosses, true).write(Retry).Run))
	handedBack := newStory(t, nil).lose(MaxLosses, true)
	Defer(handedBack.Run)
	require.False(t, WasRevived(handedBack.Run))
}
