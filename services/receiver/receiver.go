// Package receiver verifies webhooks, stores them and answers.
package receiver

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/store/bus"
)

const (
	maxHeaderBytes = 32 << 10
	// idleTime is longer than Caddy's two minutes. A proxy must be the one to drop an idle connection, or a
	// webhook could meet one that is just closing.
	idleTime  = 3 * time.Minute
	drainTime = 5 * time.Second
)

// timeouts are how long a client may take over its headers, and over its whole request.
type timeouts struct{ header, request time.Duration }

// Options are what the service needs.
type Options struct {
	Config   *config.Live
	Bus      *bus.Bus
	Listener net.Listener
	// Ready, if set, reports whether the rest of the process is making progress.
	Ready   func() bool
	Metrics *metrics.Meter
	Log     zerolog.Logger
}

type receiver struct {
	Options
	stopping <-chan struct{}
	bodies   bodies
	capacity capacity
	shops    limiters // signed requests
	logs     limiters // lines about refusals
	refused  limiters // requests kept in REJECTED
	keeping  sync.Map // a *semaphore.Weighted for each source
	large    *fair.Budget
	waiters  *fair.Budget
	copies   bus.CopyCounter
}

// Run serves webhooks until ctx ends, and then finishes the requests in progress.
func Run(ctx context.Context, o Options) error {
	return serve(ctx, o, timeouts{header: 10 * time.Second, request: 30 * time.Second})
}

func serve(ctx context.Context, o Options, p timeouts) error {
	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()

	rc := &receiver{
		Options: o, stopping: ctx.Done(), bodies: newBodies(), large: fair.NewBudget(largeLimits), waiters: fair.NewBudget(waiterLimits),
	}
	rc.measureCapacity(ctx)
	background.Go(func() { rc.followCapacity(ctx) })
	background.Go(func() { rc.copies.Keep(ctx, o.Bus, o.Log) })
	server := &http.Server{
		Handler: rc.routes(), MaxHeaderBytes: maxHeaderBytes, ErrorLog: log.New(o.Log, "", 0),
		ReadHeaderTimeout: p.header, ReadTimeout: p.request, WriteTimeout: p.request + idleTime, IdleTimeout: idleTime,
	}
	background.Go(func() {
		<-ctx.Done()
		drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
		defer cancel()
		if server.Shutdown(drain) != nil {
			_ = server.Close() // only slow senders are left, and none has had a 200
		}
	})
	if err := server.Serve(o.Listener); ctx.Err() == nil {
		return fmt.Errorf("cannot take webhooks: %w", err)
	}
	return nil
}

func (rc *receiver) routes() http.Handler {
	mux, signed := http.NewServeMux(), &examiner{receiver: rc}
	mux.HandleFunc("/hooks/{shop}/{source}", signed.before(rc.hook))
	mux.HandleFunc("/hooks/{shop}/{source}/{$}", signed.before(rc.hook))
	mux.HandleFunc("GET /healthz", alive)
	mux.HandleFunc("GET /readyz", rc.ready)
	mux.HandleFunc("/", signed.before(refuseUnknownSource))
	return mux
}

// ready says whether an order could be stored now, and whether the services of this process would write it.
func (rc *receiver) ready(w http.ResponseWriter, _ *http.Request) {
	if !rc.Bus.Conn.IsConnected() {
		cannotStore.write(w)
	} else if refusal := rc.capacity.take(0); refusal != nil {
		refusal.write(w)
	} else if rc.Ready != nil && !rc.Ready() {
		stalled.write(w)
	} else {
		fmt.Fprintln(w, "ok")
	}
}
