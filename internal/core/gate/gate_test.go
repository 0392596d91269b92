package gate

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Limiters are tested with real writers, in test/simulation.

var noon = time.Date(2027, 1, 4, 5, 0, 0, 0, time.UTC) // in Vietnam

func newGate(t *testing.T, settings string) Gate {
	c := configtest.Load(t, `
version: 1
shops:
  shop:
    sources: {web: {platform: token, secrets: [secret]}}
    destinations: {kho: {type: http, url: "http://kho.test"`+settings+`}}
    flows: [flow]
flows:
  flow: {on: {source: web}, key: .id, steps: [{name: slip, to: kho}]}
`)
	return Gate{Gate: &pb.Gate{}, To: c.Shops["shop"].Destinations["kho"]}
}

// play observes attempts in the order they Started: a letter is that run failing, a dot a success.
// All the successes end first, as they do when the failures are timeouts.
func (g Gate) play(attempts string) {
	for _, failures := range []bool{false, true} {
		for i, letter := range attempts {
			r := Result{Shop: g.Shop, Run: string(letter), Outcome: run.OK, Started: noon.Add(time.Duration(i))}
			if letter != '.' {
				r.Outcome = run.Unknown
			}
			if r.Failed() == failures {
				g.observe(r, noon)
			}
		}
	}
}

func TestWhatOpensTheBreaker(t *testing.T) {
	for attempts, opens := range map[string]bool{
		"abcd": false, "aaaab": true, "aaaaaaaaaaaa": false, "ab.cd.ef.gh": false,
		"a.b.c.d.e.f.g.h.i.j.": true, "a.b.c.d.e.f.g.h.i...j": false,
	} {
		g := newGate(t, "")
		g.play(attempts)
		require.Equal(t, opens, g.BreakerIsOpen(), attempts)
	}
	g := newGate(t, ", breaker: off")
	g.play("abcdefghijk")
	require.Empty(t, g.Shut(noon))
}

func TestOnlyAProbeThatWritesClosesTheBreaker(t *testing.T) {
	g := newGate(t, "")
	g.play("abcde")
	for _, cooldown := range []time.Duration{30, 60, 120, 240, 480, 600, 600} {
		require.Equal(t, cooldown*time.Second, g.Shut(noon)[0].Until.Sub(noon).Round(time.Second))
		g.observe(Result{Run: "a", Outcome: run.Retry, Probe: true}, noon)
	}
	require.True(t, g.ProbeNow(noon))
	g.observe(Result{Run: "late", Outcome: run.OK}, noon)
	g.observe(Result{Run: "b", Outcome: run.OK, Read: true, Probe: true}, noon)
	require.True(t, g.BreakerIsOpen())
	g.observe(Result{Run: "b", Outcome: run.Failed, Probe: true}, noon)
	require.Empty(t, g.Shut(noon))
}

func TestAChannelHasABreakerForEachShopAndOneHold(t *testing.T) {
	g := newGate(t, "")
	g.To.ID = "_channels.kho"
	g.For("bad").play("abcd")
	g.For("good").play("....................")
	g.For("bad").play("e")
	require.Equal(t, BreakerOpen, g.For("bad").Shut(noon)[0].Kind)
	require.Empty(t, g.For("good").Shut(noon))
	require.Empty(t, g.Shut(noon))

	g.observe(Result{Shop: "good", Run: "a", Outcome: run.Wait}, noon)
	require.Len(t, g.For("bad").Shut(noon), 2)
	later := noon.Add(time.Hour)
	g.observe(Result{Shop: "good", Run: "a", Outcome: run.OK, Probe: true, Started: later}, later)
	require.Equal(t, []bool{true, false}, []bool{g.For("bad").NeedsProbe(), g.For("good").NeedsProbe()})
	g.Renew(Renewal{Writer: "w"}, later)
	require.Len(t, g.Breakers, 1, "a healthy shop is forgotten")
}

func TestTheOpenBreakerOfAnOlderFormatStaysOpen(t *testing.T) {
	g := newGate(t, "")
	require.NoError(t, protojson.Unmarshal([]byte(`{"breaker":{"until":"2027-01-04T05:01:00Z"},"trips":2}`), g.Gate))
	require.Equal(t, noon.Add(time.Minute), g.For("shop").Shut(noon)[0].Until)
	g.observe(Result{Run: "a", Outcome: run.Retry, Probe: true}, noon)
	require.Equal(t, 2*time.Minute, g.Shut(noon)[0].Until.Sub(noon).Round(time.Second))
	g.observe(Result{Run: "a", Outcome: run.OK, Probe: true}, noon)
	require.Empty(t, g.Shut(noon))
}

func TestAHoldLastsAsAskedUpToMaxWaitOrElseGrows(t *testing.T) {
	g, now := newGate(t, ""), noon
	for _, c := range [][2]time.Duration{
		{0, 10 * time.Second}, {0, time.Minute}, {2 * time.Second, 2 * time.Second}, {0, 10 * time.Minute}, {1 << 62, 24 * time.Hour},
	} {
		g.observe(Result{Run: "a", Outcome: run.Wait, RetryAfter: c[0], Probe: true}, now)
		until := g.Shut(now)[0].Until
		require.Equal(t, c[1], until.Sub(now).Round(time.Second))
		now = until
	}
	require.True(t, g.NeedsProbe())
	g.observe(Result{Run: "a", Outcome: run.OK, Probe: true, Started: now}, now)
	require.False(t, g.NeedsProbe())
}

func TestOnlyAHoldForCreditCanBeEndedEarly(t *testing.T) {
	g := newGate(t, "")
	g.observe(Result{Run: "a", Outcome: run.Wait, NoCredit: true}, noon)
	g.observe(Result{Run: "late", Outcome: run.Wait}, noon)
	require.True(t, g.ProbeNow(noon))
	require.Empty(t, g.Shut(noon))
	g.observe(Result{Run: "a", Outcome: run.Wait, Probe: true}, noon)
	require.False(t, g.NoCredit)
	require.False(t, g.ProbeNow(noon))
}

func TestACrashDoesNotKeepAModelsSlotsForItsWholeTimeout(t *testing.T) {
	g := newGate(t, ", timeout: 2m")
	g.To.Driver = &config.DriverSpec{IsModel: true}
	g.Renew(Renewal{Writer: "crashes"}, noon)
	require.Equal(t, g.To.Concurrency, g.Renew(Renewal{Writer: "next"}, noon.Add(modelLease+leaseSlack)).Share)
}

func TestTimeUnderAPauseIsNotWaiting(t *testing.T) {
	g := newGate(t, "")
	hour := func(n time.Duration) time.Time { return noon.Add(n * time.Hour) }
	g.Pause("Lan", "", hour(0))
	g.Resume(hour(2))
	g.Pause("Lan", "", hour(5))
	require.Equal(t, 3*time.Hour, g.Waited(hour(1), hour(9)))
	require.Equal(t, 2*time.Hour, g.Waited(hour(3), hour(9)))
	require.Zero(t, g.Waited(hour(6), hour(9)))
}

func TestACrashedWritersSlotsAndCallsAreNotGivenOutAgainTooSoon(t *testing.T) {
	g := newGate(t, ", budget: {calls: 10}")
	first := g.Renew(Renewal{Writer: "crashes", Wants: 4}, noon)
	require.Equal(t, 8, first.Share)
	require.Len(t, first.Calls, 4)
	require.Zero(t, g.Renew(Renewal{Writer: "next"}, noon.Add(g.To.Timeout.Duration)).Share)
	require.Equal(t, 8, g.Renew(Renewal{Writer: "next"}, first.Until).Share)
	calls, _ := g.Spent(noon)
	require.Equal(t, 4, calls)
	calls, _ = g.SpentYesterday(noon.Add(13 * time.Hour))
	require.Equal(t, 4, calls)
}
