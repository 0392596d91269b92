package health_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/monitor/health"
)

func TestOneStuckLoopStopsThePulseAndARestingOneDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p health.Pulse
		p.Beat("stuck", health.Round)
		require.True(t, p.Alive(t.Context()))
		time.Sleep(health.Round)
		p.Beat("busy", health.Round)
		require.False(t, p.Alive(t.Context()))
		p.Rest("stuck")
		require.True(t, p.Alive(t.Context()))
	})
}

func TestAListenerProvesItselfOnlyByAnswering(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/healthz", func(http.ResponseWriter, *http.Request) {})
	server := httptest.NewServer(mux)
	require.True(t, health.Serving(server.Listener, "/healthz")(t.Context()))
	require.False(t, health.Serving(server.Listener, "/readyz")(t.Context()))
	server.Close()
	require.False(t, health.Serving(server.Listener, "/healthz")(t.Context()))
}
