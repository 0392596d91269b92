package reconcile

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestItIsDueOncePerLocalDay(t *testing.T) {
	f := load(t, nil, lookback, `at: "02:30"`, "    flows:", "    timezone: Europe/Berlin\n    flows:")
	const layout = "2006-01-02 15:04"
	ran := func(from, to, downFrom, downTo string) (times []string) {
		now, _ := time.ParseInLocation(layout, from, f.Shop.Timezone.Location)
		s := &pb.ReconcileSchedule{FirstStart: timestamppb.New(now)}
		for ; now.Format(layout) < to; now = now.Add(time.Minute) {
			clock := now.Format(layout)
			if due, pending := Due(f, s, now); pending && (clock < downFrom || clock >= downTo) {
				s.DoneFor, times = timestamppb.New(due), append(times, clock)
			}
		}
		return times
	}
	require.Equal(t, []string{"2027-03-27 02:30", "2027-03-28 03:30", "2027-03-29 02:30"},
		ran("2027-03-26 12:00", "2027-03-30", "", ""), "02:30 is skipped")
	require.Equal(t, []string{"2027-10-31 02:30", "2027-11-01 02:30"},
		ran("2027-10-30 12:00", "2027-11-02", "", ""), "02:30 comes twice")
	require.Equal(t, []string{"2027-05-04 09:00", "2027-05-05 02:30"},
		ran("2027-05-01 12:00", "2027-05-06", "2027-05-02", "2027-05-04 09:00"), "down for days")
}

func (f *fixture) stored() int {
	reports, err := f.Reports(f.Context(), f.flow)
	require.NoError(f, err)
	return len(reports)
}

// farFromNow keeps the next daily reconciliation from falling due during a test.
func farFromNow() string {
	return `at: "` + time.Now().Add(-time.Hour).In(vietnam).Format("15:04") + `"`
}

func TestSeveralWatchdogsReconcileOnce(t *testing.T) {
	f := setUp(t, haravanWith(nil), lookback, farFromNow())
	var watchdogs errgroup.Group
	for range 5 {
		watchdogs.Go(func() error { return f.RunDaily(t.Context(), f.flow) })
	}
	require.NoError(t, watchdogs.Wait())
	require.NoError(t, f.RunDaily(t.Context(), f.flow))
	require.Equal(t, 1, f.stored())
}

func TestAnUnfinishedDayIsTakenOver(t *testing.T) {
	stopping, stop := context.WithCancel(t.Context())
	var asked atomic.Bool
	f := setUp(t, func(w http.ResponseWriter, r *http.Request) {
		if !asked.Swap(true) {
			stop()
		}
		haravanWith(nil)(w, r)
	}, lookback, farFromNow())
	require.ErrorIs(t, f.RunDaily(stopping, f.flow), context.Canceled)

	heldFor := func(span time.Duration) {
		f.schedule(func(s *pb.ReconcileSchedule) {
			s.Holder, s.HeldUntil = "killed", timestamppb.New(f.Bus.Now().Add(span))
		})
		require.NoError(t, f.RunDaily(t.Context(), f.flow))
	}
	heldFor(time.Hour)
	require.Zero(t, f.stored())
	heldFor(0)
	require.Equal(t, 1, f.stored())
}
