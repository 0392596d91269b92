// Package watchdog tests that trouble in the built binary is noticed.
package watchdog

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// monitored is a site whose heartbeats are counted, as an outside monitor would.
func monitored(t *testing.T) (*rig.Site, *atomic.Int64) {
	var beats atomic.Int64
	monitor := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { beats.Add(1) }))
	t.Cleanup(monitor.Close)
	return rig.NewSplit(t, rig.Shop, `watchdog: {every: 200ms, heartbeat: "`+monitor.URL+`"}`), &beats
}

func TestThereIsNoHeartbeatWithoutTheWatchdog(t *testing.T) {
	t.Parallel()
	site, beats := monitored(t)
	site.Serve("receiver", "classifier", "writer", "console")
	site.SendOrders("hoa-my", 1, 20)
	site.RequireOnce(1, 20)
	require.Zero(t, beats.Load(), "orders flow, but nobody is watching")
	site.Serve("watchdog")
	site.Await("a heartbeat", func() bool { return beats.Load() > 0 })
}

func TestAFrozenServiceStopsTheHeartbeat(t *testing.T) {
	others := []string{"receiver", "classifier", "writer", "console"}
	for i, service := range others {
		t.Run(service, func(t *testing.T) {
			t.Parallel()
			site, beats := monitored(t)
			alone := site.Serve(service)
			rest := site.Serve(append(append([]string{"watchdog"}, others[:i]...), others[i+1:]...)...)
			site.Await("a heartbeat", func() bool { return beats.Load() > 0 })

			complaints := func() int { return strings.Count(rest.Log(), "no "+service+" is making progress") }
			before := complaints()
			alone.Signal(syscall.SIGSTOP)
			site.Await("the watchdog to notice", func() bool { return complaints() > before })
			stopped := beats.Load()
			questions, err := site.JetStream().Conn().SubscribeSync("motlan.control.pulse." + service)
			require.NoError(t, err)
			for range 2 { // a whole pass lies between them
				_, err := questions.NextMsg(site.Timeout)
				require.NoError(t, err)
			}
			require.Equal(t, stopped, beats.Load())
			alone.Signal(syscall.SIGCONT)
			site.Await("the heartbeat to go on", func() bool { return beats.Load() > stopped })
		})
	}
}

func TestAnAlertIsListedUntilItResolves(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, "watchdog: {every: 200ms}", "shops: {hoa-my: {sources: {web: {silence: 500ms}}}}")
	site.Serve()
	site.Await("the alert", func() bool { return site.Channel.Received("silence", "gone silent") })
	require.Regexp(t, `"kind":"silence","shop":"hoa-my".*"message":"Source web has gone silent.*"since":"`, site.Get("/alerts"))
	out := site.MustRun("alerts")
	require.Contains(t, out, "silence in hoa-my, since")

	site.Configure("shops: {hoa-my: {sources: {web: {silence: 1h}}}}")
	site.Post("/reload", "{}")
	site.Await("its end", func() bool { return site.Channel.Received("silence", "Resolved") })
	site.Await("the list, which follows the notice", func() bool { return strings.Contains(site.Get("/alerts"), `"alerts":[]`) })
}
