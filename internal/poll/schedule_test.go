package poll

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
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

func TestATickOnRequestLeavesTheScheduledTickItsRun(t *testing.T) {
	c := configtest.Load(t, `
version: 1
shops:
  s:
    sources: {evening: {platform: schedule, at: "21:00"}, web: {platform: token, secrets: [hook-secret]}}
    destinations: {api: {type: http, url: "http://127.0.0.1:1"}}
    flows: [daily, timed, booked, amended, called-back, looked-up]
flows:
  daily: {on: {source: evening}, key: .date, steps: [{name: day, to: api, method: GET}, {name: tell, to: api, body: ., repeatable: true}]}
  booked: {on: {source: evening}, key: .date, steps: [{name: voucher, to: api, body: .}]}
  timed: {on: {source: evening}, key: .time, steps: [{name: tell, to: api, body: .}]}
  amended: {on: {source: evening}, key: .date, steps: [{name: row, to: api, body: ., repeatable: true, amend: {method: PUT}}]}
  looked-up:
    on: {source: evening}
    key: .date
    steps: [{name: row, to: api, body: ., repeatable: true, lookup: {path: '/rows?day=\(.date)', found: .rows}}]
  called-back: {on: {source: evening}, key: .date, steps: [{name: reply, wait: {source: web, key: .day, within: 1h}}]}`)
	s := Sources(c)[0]
	at := func(hour int) time.Time { return time.Date(2027, 2, 5, hour, 0, 0, 0, s.Zone.Location).UTC() }
	classify := func(e bus.Event) map[string]run.Arrival {
		byFlow := map[string]run.Arrival{}
		route := intake.Route{Event: e, Source: s.Source, Flows: flow.Listening(c, s.Shop, s.Name), Limit: 1 << 20}
		for _, a := range route.Plan().Entries {
			byFlow[a.Flow] = a
		}
		require.Len(t, byFlow, 6)
		return byFlow
	}
	afternoon, evening := classify(s.tickOnRequest(at(15))), classify(s.tick(at(21), time.Time{}))

	extra := afternoon["daily"]
	require.Equal(t, run.Key{Kind: run.PlainKey, Text: "2027-02-05"}, evening["daily"].Key)
	require.NotContains(t, extra.RunIDs(), evening["daily"].RunID())
	require.Equal(t, "2027-02-05", extra.Key.Text)
	require.Equal(t, extra.RunID(), classify(s.tickOnRequest(at(16)))["daily"].RunID(), "asking twice writes once")
	require.Equal(t, evening["daily"].RunID(), classify(s.tickOnRequest(at(22)))["daily"].RunID(), "the day has had its tick")

	stored, _ := run.Open(extra, at(15))
	f, _ := flow.Of(c, stored)
	require.Equal(t, stored.Id, f.Reclassify(stored.Input, flow.Stored(stored.Input.Record)).RunID(), "a replay finds its run")

	require.Equal(t, run.PlainKey, afternoon["timed"].Key.Kind)
	for _, name := range []string{"booked", "amended", "called-back", "looked-up"} {
		require.Equal(t, evening[name].RunID(), afternoon[name].RunID(), name)
	}
}
