// Package console is the service through which people see runs and decide on dead letters.
// The types operations and accounts hold what a caller can do; routes.go serves them as the API,
// access.go says who may call which, and the package pages is a client of that API.
package console

import (
	"context"
	"errors"
	stdlog "log"
	"net"
	"net/http"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/poll"
	"github.com/motlan/motlan/internal/reconcile"
	"github.com/motlan/motlan/internal/store/history"
	"github.com/motlan/motlan/services/console/user"
)

const drainTimeout = 10 * time.Second

// Options is what the console needs.
type Options struct {
	monitor.Stores
	Config   *config.Live
	Listener net.Listener
	Metrics  *metrics.Meter
	Log      zerolog.Logger
	// Caller reads the lists when a person asks for a reconciliation.
	Caller *destination.Client
	// AdminToken is the bearer token that belongs to no user and may do everything. If it is empty, there is none.
	AdminToken string
	// Reload reads the config again and puts it in force. It names the processes that still have the old one.
	Reload func(ctx context.Context, force bool) (lagging []string, _ error)
	// RemovedShop returns the stored name of a shop that an earlier config had, or "".
	RemovedShop func(ctx context.Context, name string) (string, error)
	// Wiper is nil unless the embedded server is in this process.
	Wiper Wiper
	// Candidate reads the config again, and only judges it.
	Candidate func(ctx context.Context) (Candidate, error)
}

// Run serves until ctx ends, and then lets the calls under way finish.
func Run(ctx context.Context, o Options) error {
	handler, err := open(ctx, o)
	if err != nil && ctx.Err() == nil {
		return errors.Join(err, o.Listener.Close())
	} else if err != nil { // stopped while it started
		return o.Listener.Close()
	}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       bodyTimeout,
		WriteTimeout:      api.CallTimeout + time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          stdlog.New(o.Log, "", 0),
	}
	served := make(chan error, 1)
	go func() { served <- server.Serve(o.Listener) }()
	select {
	case err := <-served:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(drain) != nil {
		_ = server.Close() // a bulk decision stops between two runs
	}
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func open(ctx context.Context, o Options) (http.Handler, error) {
	users, err := user.Open(ctx, o.Bus)
	if err != nil {
		return nil, err
	}
	reconciler, err := reconcile.Open(ctx, o.Stores, o.Caller, o.Log)
	if err != nil {
		return nil, err
	}
	poller, err := poll.Open(ctx, o.Stores, o.Caller, o.Log)
	if err != nil {
		return nil, err
	}
	people := &accounts{Options: o, users: users}
	ops := &operations{Options: o, users: users, reconciler: reconciler, poller: poller}
	if err := people.writeFirstSignIn(ctx); err != nil && ctx.Err() == nil {
		o.Log.Warn().Err(err).Msg("cannot offer the first sign-in; run `motlan user link admin`")
	}
	if err := history.AddStart(ctx, o.Bus, o.Config.Get()); err != nil && ctx.Err() == nil {
		o.Log.Warn().Err(err).Msg("this start is missing from the history")
	}
	sessions, err := user.OpenSessions(ctx, o.Bus)
	return newHandler(ops, people, sessions), err
}
