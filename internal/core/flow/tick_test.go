package flow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestAnEditOfTheFlowNeitherDoublesNorStrandsATickOnRequest(t *testing.T) {
	daily := func(repeatable string) flow.Flow {
		f, _ := flow.Find(configtest.Load(t, `
version: 1
shops:
  s:
    sources: {evening: {platform: schedule, at: "21:00"}}
    destinations: {api: {type: http, url: "http://127.0.0.1:1"}}
    flows: [daily]
flows:
  daily: {on: {source: evening}, key: .date, steps: [{name: voucher, to: api, body: ., repeatable: `+repeatable+`}]}`), "s", "daily")
		return f
	}
	repeats, once := daily("true"), daily("false")
	at := time.Date(2027, 2, 5, 15, 0, 0, 0, time.UTC)
	tick := &pb.Input{Source: "evening", Delivery: flow.TickDelivery(at, at.Add(6*time.Hour))}
	extra, _ := run.Open(repeats.Reclassify(tick, flow.TickRecord(at)), at)
	days, _ := run.Open(once.Reclassify(tick, flow.TickRecord(at)), at)
	require.NotEqual(t, extra.Id, days.Id)

	condition := func(f flow.Flow, r *pb.Run) run.Condition { return f.Evaluator().Work(r, at).Condition() }
	require.True(t, condition(repeats, extra).Holds)
	require.True(t, condition(once, days).Holds)
	require.ErrorContains(t, condition(once, extra).Failure, "scheduled run alone")

	require.Equal(t, days.Id, repeats.Reclassify(days.Input, flow.TickRecord(at)).For(days).RunID(), "or a replay would be refused")
}
