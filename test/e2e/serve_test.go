package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
)

func TestSecondProcessOnADataDirIsRefused(t *testing.T) {
	site := alone(t)
	site.Serve()
	out, err := site.Motlan("serve")
	require.Error(t, err)
	require.Contains(t, out, "another Motlan is already using")

	site.Send(order.Created())
	site.RequireOnce(1, 1)
	out, err = site.Motlan("status")
	require.NoError(t, err, "commands still find the first process: %s", out)
}

func TestHealthyStartAndStopComplainOfNothing(t *testing.T) {
	site := alone(t, "nats: {ack_wait: 10s}")
	process := site.Serve()
	site.Send(order.Created())
	site.RequireOnce(1, 1)
	process.Stop()
	for _, line := range process.Logged("") {
		require.Equal(t, "info", line.Level, line.Message)
	}
}

func TestEmbeddedServerDemandsItsCredential(t *testing.T) {
	site := alone(t)
	url := "nats://" + site.Serve().NATS
	for _, options := range [][]nats.Option{nil, {nats.Token("not-the-token")}} {
		_, err := nats.Connect(url, append(options, nats.Timeout(site.Timeout))...)
		require.ErrorIs(t, err, nats.ErrAuthorization)
	}
	_, err := site.JetStream().AccountInfo(t.Context())
	require.NoError(t, err)
}

func TestEachAttemptIsOneLogLine(t *testing.T) {
	site := alone(t)
	site.Warehouse.Follow(standin.FirstWrites(standin.Status(http.StatusServiceUnavailable)))
	process := site.Serve()
	site.Send(order.Created())
	site.RequireOnce(1, 1)
	process.Stop()

	var attempts []string
	for _, line := range process.Logged("attempt") {
		attempts = append(attempts, strings.Join([]string{line.Shop, line.Flow, line.Step, line.Outcome}, " "))
	}
	require.Equal(t, []string{"hoa-my stock-slip slip retry", "hoa-my stock-slip slip done"}, attempts)
}
