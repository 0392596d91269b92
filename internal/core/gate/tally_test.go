package gate

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestATallyCountsEachDayAndEachOutageOnce(t *testing.T) {
	to := &config.Destination{Name: "kho", ID: "hoa.kho", Zone: config.Zone{Location: time.UTC}, Cost: config.Cost{Fixed: 200}}
	gates, tally := []Gate{{Gate: &pb.Gate{}, To: to}}, &pb.Tally{}
	now := time.Date(2027, 3, 30, 9, 0, 0, 0, time.UTC)
	for range 4 {
		now = now.AddDate(0, 0, 1)
		gates[0].spend(1, 0, now)
		require.True(t, Tally(tally, gates, now))
		gates[0].spend(1, 0, now)
		require.False(t, Tally(tally, gates, now))
	}
	months := WithToday(tally, gates, now).Costs["kho"].Months
	require.Equal(t, []any{"2027-03", 400.0, "2027-04", 1200.0}, []any{months[0].Day, months[0].Money, months[1].Day, months[1].Money})

	gates[0].Hold = &pb.Closure{Since: timestamppb.New(now), Until: timestamppb.New(now.Add(time.Second))}
	require.False(t, Tally(tally, gates, now), "a short wait is no outage")
	gates[0].Hold.Until = timestamppb.New(now.Add(time.Hour))
	require.True(t, Tally(tally, gates, now))
	require.False(t, Tally(tally, gates, now.Add(time.Minute)))
	gates[0].Hold = nil
	require.True(t, Tally(tally, gates, now.Add(time.Hour)))
	require.Len(t, tally.Outages, 1)
	require.Equal(t, time.Hour, tally.Outages[0].Until.AsTime().Sub(tally.Outages[0].Since.AsTime()))
}
