package metrics

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// maxScrapes run at once; more get a 503.
const maxScrapes = 4

// An Admins reports whether a bearer token is an admin's.
type Admins func(ctx context.Context, token string) bool

// Handler serves the metrics to whoever has server.metrics_token, or an admin's token.
func (m *Meter) Handler(isAdmin Admins) http.Handler {
	if m == nil {
		return http.NotFoundHandler()
	}
	scrape := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		token = strings.TrimSpace(token)
		if token != "" && strings.EqualFold(scheme, "Bearer") && (m.config.Get().Server.MetricsToken.Is(token) || isAdmin(r.Context(), token)) {
			scrape.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "send `Authorization: Bearer TOKEN`, with server.metrics_token or an admin's token", http.StatusUnauthorized)
	})
}

// Serve is the admin address of a process that has no console, and so knows no admin but server.admin_token.
// It returns when ctx ends.
func (m *Meter) Serve(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", m.Handler(func(_ context.Context, token string) bool { return m.config.Get().Server.AdminToken.Is(token) }))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	server := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return fmt.Errorf("cannot serve the metrics: %w", err)
	}
	return nil
}
