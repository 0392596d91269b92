package baddays_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/test/internal/rig"
)

// inFlight is the default concurrency.
const inFlight = 8

// statusOf asks on a connection of its own, so that the port must accept one. It is 0 if no answer came.
func statusOf(t *testing.T, p *rig.Process, path string) int {
	status, _, _ := rig.Fetch(t.Context(), http.MethodGet, "http://"+p.Hooks+path, http.Header{"Connection": {"close"}}, "")
	return status
}

func awaitStalled(t *testing.T, site *rig.Site, p *rig.Process, why string) {
	t.Helper()
	site.Await("people to be told: "+why, func() bool { return site.Channel.Received("stalled", why) })
	require.Equal(t, http.StatusServiceUnavailable, statusOf(t, p, "/readyz"))
	require.Equal(t, http.StatusOK, statusOf(t, p, "/healthz"))
}

// awaitRecovery requires that the same process is ready again, and that people were told once of each end.
func awaitRecovery(t *testing.T, site *rig.Site, p *rig.Process) {
	t.Helper()
	site.Await("people to be told of the end", func() bool { return site.Channel.Alerted("stalled", "resolved") })
	site.Await("/readyz", func() bool { return statusOf(t, p, "/readyz") == http.StatusOK })
	told := site.Channel.Notices("stalled")
	require.Len(t, told, 2)
	require.Equal(t, "it", told[0].To)
	require.Empty(t, site.Channel.Notices("bus"))
}

// holdReplies makes the warehouse write each slip at once, and answer only after release.
func holdReplies(site *rig.Site, reply string) (release func()) {
	released := make(chan struct{})
	site.Warehouse.Follow(standin.Always(standin.Commit(func(x *standin.Exchange) {
		select {
		case <-released:
			rig.Reply(http.StatusCreated, reply, "Content-Type: application/json")(x)
		case <-x.Gone:
		}
	})))
	return func() { close(released) }
}

func awaitSlips(site *rig.Site, n int) {
	site.Await("the slips", func() bool { return rig.TotalSlips(site.Warehouse) >= n })
}

func TestAConsumerThatDeliversNothingIsToldAndRepaired(t *testing.T) {
	t.Parallel()
	for stream, consumer := range map[string]string{bus.Jobs: bus.Lane{Shop: "hoa-my", Destination: "kho"}.Consumer(), bus.Events: bus.Classifier} {
		t.Run(stream, func(t *testing.T) {
			t.Parallel()
			const noDirectJobs = "shops: {hoa-my: {destinations: {kho: {rate: 1000/s}}}}"
			site := rig.New(t, rig.Shop, noDirectJobs, "nats: {ack_wait: 300ms}")
			p := site.Serve()
			site.SendOrders("hoa-my", 1, 1)
			site.RequireOnce(1, 1)
			_, err := site.JetStream().PauseConsumer(t.Context(), stream, consumer, time.Now().Add(time.Hour))
			require.NoError(t, err)
			site.SendOrders("hoa-my", 2, 3)

			awaitRecovery(t, site, p)
			require.True(t, site.Channel.Received("stalled", "the queue "+consumer+" has work and delivers none"))
			site.RequireOnce(1, 3)
			require.Empty(t, p.Logged("cannot repair a consumer"))
		})
	}
}
