package alert_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const settings = `
version: 1
channels:
  it: {type: webhook, url: "http://127.0.0.1:1"}
  packing: {type: webhook, url: "http://127.0.0.1:1"}
watchdog: {notify: [it]}
shops:
  hoa:
    timezone: Asia/Ho_Chi_Minh
    notify: [packing]
    hours: {mon-sat: 08:00-21:00}
    holidays: [2027-02-05..2027-02-10]
    alerts: {digest: "08:00"}
    sources: {web: {platform: token, secrets: [source-secret], silence: 3h}}
    destinations: {kho: {type: http, url: "http://127.0.0.1:1"}}
    flows: [slip]
flows:
  slip: {on: {source: web}, key: .id, steps: [{name: write, to: kho, path: /slips}]}
`

func load(t *testing.T, edits ...string) (*config.Config, *config.Shop) {
	c := configtest.Load(t, strings.NewReplacer(edits...).Replace(settings))
	return c, c.Shops["hoa"]
}

const minute = "2006-01-02 15:04"

func local(shop *config.Shop, text string) time.Time {
	at, _ := time.ParseInLocation(minute, text, shop.Timezone.Location)
	return at
}

// judged returns the kinds that one use of the rules finds.
func judged(r alert.Rules, firing bool, judge func(*alert.Rules)) (kinds []string) {
	r.Firing = func(alert.Topic) bool { return firing }
	judge(&r)
	for _, f := range r.Findings {
		kinds = append(kinds, strings.TrimSpace(string(f.Kind)+" "+f.Variant))
	}
	return kinds
}

func TestSilenceCountsOnlyBusinessHours(t *testing.T) {
	_, shop := load(t)
	for name, c := range map[string]struct{ lastOrder, alerts string }{
		"by day":      {"2027-01-12 09:00", "2027-01-12 12:00"},
		"overnight":   {"2027-01-12 20:00", "2027-01-13 10:00"},
		"over Sunday": {"2027-01-16 20:00", "2027-01-18 10:00"},
		"over Tết":    {"2027-02-04 20:00", "2027-02-11 10:00"},
	} {
		heard := local(shop, c.lastOrder)
		now := heard
		for judged(alert.Rules{Now: now}, false, func(r *alert.Rules) { r.Silence(shop, shop.Sources["web"], heard) }) == nil {
			now = now.Add(time.Minute)
			require.Less(t, now.Sub(heard), 30*24*time.Hour, name)
		}
		require.Equal(t, c.alerts, now.Format(minute), name)
	}
}

func TestAnOutageOfNATSRaisesNoAlertOfItsOwnMakingAndResolvesNone(t *testing.T) {
	_, shop := load(t)
	since, now := local(shop, "2027-01-12 09:00"), local(shop, "2027-01-12 15:00")
	standstill := func(r *alert.Rules) {
		r.Silence(shop, shop.Sources["web"], since)
		r.WaitingRuns(shop, gate.Gate{Gate: &pb.Gate{}, To: shop.Destinations["kho"]}, 1, since)
		r.WaitingEvents(shop, since)
	}
	all := []string{"silence", "backlog", "backlog events"}
	require.Equal(t, all, judged(alert.Rules{Now: now}, false, standstill))
	require.Empty(t, judged(alert.Rules{Now: now, Outage: now.Add(-time.Minute)}, false, standstill))
	require.Equal(t, all, judged(alert.Rules{Now: now, Outage: now.Add(-time.Minute)}, true, standstill))
}

func TestThresholds(t *testing.T) {
	c, shop := load(t)
	passedOver := func(first, last string) func(*alert.Rules) {
		return func(r *alert.Rules) { r.Ignored(shop, c.Flows["slip"], local(shop, first), local(shop, last)) }
	}
	now := local(shop, "2027-01-12 15:00")
	paused := gate.Gate{Gate: &pb.Gate{}, To: shop.Destinations["kho"]}
	paused.Pause("Lan", "", now.Add(-time.Hour))
	for name, c := range map[string]struct {
		judge          func(*alert.Rules)
		fresh, ongoing string
	}{
		"ignored for 3h":     {passedOver("2027-01-12 09:00", "2027-01-12 12:00"), "ignored", "ignored"},
		"ignored once":       {passedOver("2027-01-12 09:00", "2027-01-12 09:00"), "", ""},
		"ignored overnight":  {passedOver("2027-01-11 20:00", "2027-01-12 09:00"), "", ""},
		"9 dead":             {func(r *alert.Rules) { r.DeadLetters(shop, 9, now) }, "", ""},
		"10 dead":            {func(r *alert.Rules) { r.DeadLetters(shop, 10, now) }, "dead_letters", "dead_letters"},
		"dead for two days":  {func(r *alert.Rules) { r.DeadLetters(shop, 1, now.Add(-48*time.Hour)) }, "oldest", "oldest"},
		"too small a sample": {func(r *alert.Rules) { r.ErrorRate(shop, 19, 19) }, "", ""},
		"6% failed":          {func(r *alert.Rules) { r.ErrorRate(shop, 100, 6) }, "error_rate", "error_rate"},
		"5% failed":          {func(r *alert.Rules) { r.ErrorRate(shop, 100, 5) }, "", "error_rate"},
		"4% failed":          {func(r *alert.Rules) { r.ErrorRate(shop, 100, 4) }, "", ""},
		"no refusal":         {func(r *alert.Rules) { r.Signatures(shop, "web", 0) }, "", ""},
		"4 refusals":         {func(r *alert.Rules) { r.Signatures(shop, "web", 4) }, "", "signatures"},
		"5 refusals":         {func(r *alert.Rules) { r.Signatures(shop, "web", 5) }, "signatures", "signatures"},
		"under a pause":      {func(r *alert.Rules) { r.WaitingRuns(shop, paused, 1, now.Add(-70*time.Minute)) }, "", ""},
		"before a pause":     {func(r *alert.Rules) { r.WaitingRuns(shop, paused, 1, now.Add(-2*time.Hour)) }, "backlog", "backlog"},
		"store at 65%":       {func(r *alert.Rules) { r.Storage(0.65, false, "") }, "", "storage"},
		"store at 75%":       {func(r *alert.Rules) { r.Storage(0.75, false, "") }, "storage", "storage"},
		"store full":         {func(r *alert.Rules) { r.Storage(0.85, true, "") }, "storage full", "storage,storage full"},
	} {
		require.Equal(t, c.fresh, strings.Join(judged(alert.Rules{Now: now}, false, c.judge), ","), name)
		require.Equal(t, c.ongoing, strings.Join(judged(alert.Rules{Now: now}, true, c.judge), ","), name)
	}
}

func TestAnAudienceWithNoChannelIsStoodInFor(t *testing.T) {
	it, packing := []string{"_channels.it"}, []string{"_channels.packing"}
	c, shop := load(t)
	require.Equal(t, packing, alert.Business.Channels(c, shop))
	require.Equal(t, it, alert.Technical.Channels(c, shop))
	require.Equal(t, append(it, packing...), alert.Everyone.Channels(c, shop))
	require.Equal(t, it, alert.Uninformed(c, shop))

	c, shop = load(t, "notify: [packing]", "")
	require.Equal(t, it, alert.Business.Channels(c, shop))
	require.Empty(t, alert.Uninformed(c, shop))

	c, shop = load(t, "{notify: [it]}", "{}")
	require.Equal(t, packing, alert.Technical.Channels(c, shop))
	require.Equal(t, packing, alert.Technical.Channels(c, nil))
}

func TestDeadLettersMakeAHandfulOfMessagesWhateverTheirReasons(t *testing.T) {
	for name, c := range map[string]struct {
		reason   func(int) string
		messages int
	}{
		"numbers differ": {func(i int) string { return fmt.Sprintf("no product SKU-%d, request 0a%x", i, i) }, 4},
		"words differ":   {func(i int) string { return "no product " + strings.Repeat("x", i+1) }, 5 + 4},
	} {
		var memo pb.Memo
		var messages, told int
		start := time.Date(2027, 1, 12, 9, 0, 0, 0, time.UTC)
		for i := range 3000 { // one dies every 3 seconds for 10 minutes, and is delivered twice
			if death := (&pb.Mention{Run: fmt.Sprint(i), Reason: c.reason(i % 200)}); i < 200 {
				require.True(t, alert.Count(&memo, death))
				require.False(t, alert.Count(&memo, death))
			}
			groups, _ := alert.Due(&memo, time.Minute, start.Add(time.Duration(i)*3*time.Second))
			require.True(t, i > 0 || len(groups) == 1, "the first is told at once")
			for _, group := range groups {
				messages, told = messages+1, told+group.Count
			}
		}
		require.Equal(t, 200, told, name)
		require.Equal(t, c.messages, messages, name)
		require.Empty(t, memo.Causes, "a cause that has stopped is forgotten")
	}
}

func TestACauseIsThePhraseAndNotItsWording(t *testing.T) {
	var memo pb.Memo
	for i, reason := range []phrase.Phrase{
		phrase.New("run.step_gone", "Step", "slip-1"), phrase.New("run.step_gone", "Step", "slip-2"),
		phrase.New("run.step_gone", "Step", "invoice"), phrase.New("run.flow_gone", "Flow", "slip-1"),
	} {
		require.True(t, alert.Count(&memo, &pb.Mention{Run: fmt.Sprint(i), Reason: strings.Repeat("x", i), Phrase: reason.Stored()}))
	}
	require.Len(t, memo.Causes, 3)
	require.EqualValues(t, 2, memo.Causes[0].Untold)
}
