package check

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const settings = `
version: 1
shops:
  hoa:
    timezone: Asia/Ho_Chi_Minh
    hours: {mon-sat: 08:00-21:00}
    holidays: [2027-02-05..2027-02-10]
    sources: {web: {platform: token, secrets: [source-secret], silence: 3h}}
    destinations: {kho: {type: http, url: "http://127.0.0.1:1"}}
    flows: [slip]
flows:
  slip: {on: {source: web}, key: .id, steps: [{name: write, to: kho, path: /slips}]}
`

func load(t *testing.T) (*config.Config, *config.Shop) {
	c := configtest.Load(t, settings)
	return c, c.Shops["hoa"]
}

const minute = "2006-01-02 15:04"

func local(shop *config.Shop, text string) time.Time {
	at, _ := time.ParseInLocation(minute, text, shop.Timezone.Location)
	return at
}

// of gives the next findings a check's kind.
func (e *evaluation) of(c func() Check) *evaluation {
	e.kind = c().Kind
	return e
}

// found returns the kinds that some rules find.
func found(e evaluation, firing bool, rules func(*evaluation)) (kinds []string) {
	e.firing = func(alert.Topic) bool { return firing }
	rules(&e)
	for _, f := range e.findings {
		kinds = append(kinds, strings.TrimSpace(f.Kind.Name+" "+f.Variant))
	}
	return kinds
}

func TestEachAlertHasItsOwnNameAnAudienceAndItsTexts(t *testing.T) {
	names := map[string]bool{}
	for _, c := range All() {
		require.NotContains(t, names, c.Name)
		names[c.Name] = true
		require.NotZero(t, c.Audience, c.Name)
		for _, part := range []string{".title", ".text"} {
			require.NotEmpty(t, phrase.Language(phrase.Vietnamese).Text("notice.alert."+c.Name+part), c.Name+part)
		}
	}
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
		for found(evaluation{now: now}, false, func(e *evaluation) { silenceRule(e.of(silence), shop, shop.Sources["web"], heard) }) == nil {
			now = now.Add(time.Minute)
			require.Less(t, now.Sub(heard), 30*24*time.Hour, name)
		}
		require.Equal(t, c.alerts, now.Format(minute), name)
	}
}

func TestAnOutageOfNATSFiresNoOtherAlertAndResolvesNone(t *testing.T) {
	_, shop := load(t)
	since, now := local(shop, "2027-01-12 09:00"), local(shop, "2027-01-12 15:00")
	standstill := func(e *evaluation) {
		silenceRule(e.of(silence), shop, shop.Sources["web"], since)
		waitingRunsRule(e.of(backlog), shop, gate.Gate{Gate: &pb.Gate{}, To: shop.Destinations["kho"]}, 1, since)
		waitingEventsRule(e.of(backlog), shop, since)
	}
	all := []string{"silence", "backlog", "backlog events"}
	require.Equal(t, all, found(evaluation{now: now}, false, standstill))
	require.Empty(t, found(evaluation{now: now, outage: now.Add(-time.Minute)}, false, standstill))
	require.Equal(t, all, found(evaluation{now: now, outage: now.Add(-time.Minute)}, true, standstill))
}

func TestThresholds(t *testing.T) {
	c, shop := load(t)
	passedOver := func(first, last string) func(*evaluation) {
		return func(e *evaluation) {
			ignoredRule(e.of(ignored), shop, c.Flows["slip"], local(shop, first), local(shop, last))
		}
	}
	dead := func(e *evaluation, count int, died time.Time) {
		deadLettersRule(e.of(deadLetters), shop, count, died)
		oldestRule(e.of(oldest), shop, count, died)
	}
	now := local(shop, "2027-01-12 15:00")
	paused := gate.Gate{Gate: &pb.Gate{}, To: shop.Destinations["kho"]}
	paused.Pause("Lan", "", now.Add(-time.Hour))
	for name, c := range map[string]struct {
		rules          func(*evaluation)
		fresh, ongoing string
	}{
		"ignored for 3h":     {passedOver("2027-01-12 09:00", "2027-01-12 12:00"), "ignored", "ignored"},
		"ignored once":       {passedOver("2027-01-12 09:00", "2027-01-12 09:00"), "", ""},
		"ignored overnight":  {passedOver("2027-01-11 20:00", "2027-01-12 09:00"), "", ""},
		"9 dead":             {func(e *evaluation) { dead(e, 9, now) }, "", ""},
		"10 dead":            {func(e *evaluation) { dead(e, 10, now) }, "dead_letters", "dead_letters"},
		"dead for two days":  {func(e *evaluation) { dead(e, 1, now.Add(-48*time.Hour)) }, "oldest", "oldest"},
		"too small a sample": {func(e *evaluation) { errorRateRule(e.of(errorRate), shop, 19, 19) }, "", ""},
		"6% failed":          {func(e *evaluation) { errorRateRule(e.of(errorRate), shop, 100, 6) }, "error_rate", "error_rate"},
		"5% failed":          {func(e *evaluation) { errorRateRule(e.of(errorRate), shop, 100, 5) }, "", "error_rate"},
		"4% failed":          {func(e *evaluation) { errorRateRule(e.of(errorRate), shop, 100, 4) }, "", ""},
		"no refusal":         {func(e *evaluation) { signaturesRule(e.of(signatures), shop, "web", 0) }, "", ""},
		"4 refusals":         {func(e *evaluation) { signaturesRule(e.of(signatures), shop, "web", 4) }, "", "signatures"},
		"5 refusals":         {func(e *evaluation) { signaturesRule(e.of(signatures), shop, "web", 5) }, "signatures", "signatures"},
		"under a pause":      {func(e *evaluation) { waitingRunsRule(e.of(backlog), shop, paused, 1, now.Add(-70*time.Minute)) }, "", ""},
		"before a pause":     {func(e *evaluation) { waitingRunsRule(e.of(backlog), shop, paused, 1, now.Add(-2*time.Hour)) }, "backlog", "backlog"},
		"store at 65%":       {func(e *evaluation) { storageRule(e.of(storage), 0.65, false, phrase.Phrase{}) }, "", "storage"},
		"store at 75%":       {func(e *evaluation) { storageRule(e.of(storage), 0.75, false, phrase.Phrase{}) }, "storage", "storage"},
		"store full":         {func(e *evaluation) { storageRule(e.of(storage), 0.85, true, phrase.Phrase{}) }, "storage full", "storage,storage full"},
	} {
		require.Equal(t, c.fresh, strings.Join(found(evaluation{now: now}, false, c.rules), ","), name)
		require.Equal(t, c.ongoing, strings.Join(found(evaluation{now: now}, true, c.rules), ","), name)
	}
}

func TestADayThatBeginsWithinAnHourCountsItsOwnRuns(t *testing.T) {
	c, _ := load(t)
	b := bustest.Open(t, c)
	midnight := time.Now().Truncate(time.Hour).Add(-150 * time.Minute)
	for key, after := range []time.Duration{-time.Minute, 0, 29 * time.Minute, 30 * time.Minute, 2 * time.Hour} {
		id, at := fmt.Sprint("run", key), timestamppb.New(midnight.Add(after))
		data, err := kv.Marshal(&pb.Run{Id: id, Shop: "hoa", Flow: "slip", Key: id, State: run.New, CreatedAt: at, UpdatedAt: at})
		require.NoError(t, err)
		_, err = b.JS.Publish(t.Context(), bus.Runs.Subject(run.LedgerKey(id)), data)
		require.NoError(t, err)
	}
	runs, err := index.Open(t.TempDir())
	require.NoError(t, err)
	followed := make(chan error)
	go func() { followed <- runs.Follow(t.Context(), b, zerolog.Nop()) }()
	t.Cleanup(func() { require.NoError(t, errors.Join(<-followed, runs.Close())) })
	require.NoError(t, runs.CatchUp(t.Context()))
	for from, want := range map[time.Time]int{midnight: 4, midnight.Add(30 * time.Minute): 2} {
		day, err := openedSince(t.Context(), runs, "hoa", from)
		require.NoError(t, err)
		require.Equal(t, want, day.Runs)
	}
}
