package faults_test

import (
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/store/embedded"
	"github.com/motlan/motlan/test/internal/rig"
)

// natsLogins refuses as many logins as it is told to, as a server does while its users are being changed.
type natsLogins struct{ toRefuse atomic.Int64 }

func (l *natsLogins) Check(server.ClientAuthentication) bool { return l.toRefuse.Add(-1) < 0 }

func TestIntakeComesBackAfterNATSRefusedItsLogin(t *testing.T) {
	t.Parallel()
	logins := &natsLogins{}
	outside, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, JetStream: true, StoreDir: t.TempDir(),
		MaxPayload: embedded.MaxPayload, MaxPending: 8 * embedded.MaxPayload, CustomClientAuthentication: logins,
	})
	require.NoError(t, err)
	outside.Start()
	t.Cleanup(func() {
		outside.Shutdown()
		outside.WaitForShutdown()
	})
	site := rig.NewOutside(t, outside.ClientURL(), rig.Shop)
	require.True(t, outside.ReadyForConnections(site.Timeout))
	site.Serve()

	logins.toRefuse.Store(4)
	clients, err := outside.Connz(nil)
	require.NoError(t, err)
	for _, client := range clients.Conns {
		require.NoError(t, outside.DisconnectClientByID(client.Cid))
	}
	site.Await("a login after the refusals", func() bool { return logins.toRefuse.Load() < 0 })
	site.Send(standin.NewOrder(1).Created())
	site.RequireOnce(1, 1)
}

func TestTheServicesStartAgainIfTheNATSClientGivesUp(t *testing.T) {
	t.Parallel()
	options := &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, JetStream: true, StoreDir: t.TempDir(),
	}
	outside, err := server.NewServer(options)
	require.NoError(t, err)
	outside.Start()
	t.Cleanup(func() {
		outside.Shutdown()
		outside.WaitForShutdown()
	})
	site := rig.NewOutside(t, outside.ClientURL(), rig.Shop)
	require.True(t, outside.ReadyForConnections(site.Timeout))
	process := site.Serve()

	// The client takes a limit that it has passed for an error of its own, and closes.
	lowered, restored := options.Clone(), options.Clone()
	lowered.MaxControlLine = 16
	require.NoError(t, outside.ReloadOptions(lowered))
	site.Await("people to be told", func() bool { return site.Channel.Received("stalled", "closed for good") })

	require.NoError(t, outside.ReloadOptions(restored))
	site.Await("the end", func() bool { return site.Channel.Alerted("stalled", "resolved") })
	site.Send(standin.NewOrder(1).Created())
	site.RequireOnce(1, 1)
	require.False(t, process.Ended())
}
