package watchdog

import (
	"context"
	"net"
	"net/http"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/store/bus"
)

func startNATS(t testing.TB, dir string, port int) (s *server.Server, stop func()) {
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: port, NoSigs: true, NoLog: true, JetStream: true, StoreDir: dir,
	})
	require.NoError(t, err)
	s.Start()
	stop = func() { s.Shutdown(); s.WaitForShutdown() }
	t.Cleanup(stop)
	require.True(t, s.ReadyForConnections(deadline))
	return s, stop
}

func TestAnOutageOfNATSIsToldDirectlyAndStopsTheHeartbeat(t *testing.T) {
	t.Parallel()
	dir, monitor := t.TempDir(), newChannel(t)
	nats, stopNATS := startNATS(t, dir, server.RANDOM_PORT)
	port := nats.Addr().(*net.TCPAddr).Port
	f := &fixture{TB: t, it: newChannel(t), staff: newChannel(t)}
	c := f.load("ack_wait: 200ms", `url: "`+nats.ClientURL()+`"`, "every: 50ms", `every: 50ms, heartbeat: "`+monitor.URL+`"`)
	f.Config, f.Options.Log, f.Services = config.NewLive(c), zerolog.New(&f.logs), []string{"writer"}
	b, err := bus.Open(t.Context(), c, zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(b.Close)
	f.connect(b)
	f.background(func(ctx context.Context) error {
		return health.AnswerProbes(ctx, b.Conn, "writer", new(health.Tracker).Healthy)
	})
	f.start()
	f.eventually("a heartbeat", func() bool { return monitor.calls.Load() > 0 })

	f.it.status.Store(http.StatusBadGateway)
	stopNATS()
	f.eventually("a failed try", func() bool { return f.it.calls.Load() > 0 })
	beats := monitor.calls.Load()
	f.it.status.Store(0)
	require.Equal(t, "firing", f.await(f.it, "bus", 1).State)
	require.Equal(t, beats, monitor.calls.Load())

	_, stopNATS = startNATS(t, dir, port)
	defer stopNATS()
	require.Equal(t, "resolved", f.await(f.it, "bus", 2).State)
	f.eventually("the heartbeat again", func() bool { return monitor.calls.Load() > beats })
	f.admit(1, killed(run.ClassBusiness, "refused"))
	f.await(f.staff, "dead_letter", 1)
	require.Len(t, f.it.of("bus"), 2)
	require.NotContains(t, f.logs.String(), monitor.URL)
}
