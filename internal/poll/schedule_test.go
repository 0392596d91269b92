package poll

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestAClockThatWasAheadNeitherSilencesAPollNorLeavesAGap(t *testing.T) {
	s, state := Source{Source: routeWith(t, "key: .id").Source}, &pb.PollState{}
	now := time.Date(2027, 2, 5, 9, 0, 10, 0, time.UTC)
	adopt(state, s.Source, now.AddDate(0, 0, -9))
	state.DoneFor, state.Cursor = timestamppb.New(now.Add(7*time.Hour)), timestamppb.New(now.Add(7*time.Hour))

	require.True(t, isDue(s, state, now))
	require.True(t, adopt(state, s.Source, now))
	require.False(t, isDue(s, state, now))
	require.True(t, isDue(s, state, now.Add(time.Minute)))
	require.Equal(t, now.Add(-7*time.Hour-5*time.Minute), fromOf(s, state, nil, false))
}
