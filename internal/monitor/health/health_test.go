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

func TestOneStuckLoopFailsTheCheckAndAnIdleOneDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p health.Tracker
		p.Progress("stuck", health.LoopTimeout)
		require.True(t, p.Healthy(t.Context()))
		time.Sleep(health.LoopTimeout)
		p.Progress("busy", health.LoopTimeout)
		require.False(t, p.Healthy(t.Context()))
		p.Idle("stuck")
		require.True(t, p.Healthy(t.Context()))
	})
}

func TestAListenerIsHealthyOnlyWhileItAnswers(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/healthz", func(http.ResponseWriter, *http.Request) {})
	server := httptest.NewServer(mux)
	require.True(t, health.Serving(server.Listener, "/healthz")(t.Context()))
	require.False(t, health.Serving(server.Listener, "/readyz")(t.Context()))
	server.Close()
	require.False(t, health.Serving(server.Listener, "/healthz")(t.Context()))
}
