package app

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// acceptPause follows a failed accept, as when no descriptor is free.
	acceptPause    = 50 * time.Millisecond
	standbyTimeout = 5 * time.Second
)

// A port stays open while services come and go. Its connections go to the newest listener that it has lent, and
// to a standby once that one is closed.
type port struct {
	net.Listener
	lent atomic.Pointer[lentListener]
}

// lend returns a listener whose Close leaves the port open.
func (p *port) lend() net.Listener {
	l := newLentListener(p.Addr())
	p.lent.Store(l)
	return l
}

// serve accepts connections until ctx ends, and then closes the port. Call lend first.
func (p *port) serve(ctx context.Context, standby http.Handler) {
	defer context.AfterFunc(ctx, func() { _ = p.Close() })()
	spare := newLentListener(p.Addr())
	server := &http.Server{Handler: standby, ReadTimeout: standbyTimeout, WriteTimeout: standbyTimeout}
	server.SetKeepAlivesEnabled(false)      // so that the sender's next request can reach the service
	go func() { _ = server.Serve(spare) }() // it ends only with Close
	defer server.Close()
	for {
		conn, err := p.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptPause)
		case !p.lent.Load().give(ctx, conn) && !spare.give(ctx, conn):
			_ = conn.Close() // the process is stopping
		}
	}
}

type lentListener struct {
	address net.Addr
	conns   chan net.Conn
	closed  chan struct{}
	close   func()
}

func newLentListener(address net.Addr) *lentListener {
	l := &lentListener{address: address, conns: make(chan net.Conn), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	return l
}

// give reports whether the listener has accepted conn.
func (l *lentListener) give(ctx context.Context, conn net.Conn) bool {
	select {
	case l.conns <- conn:
		return true
	case <-l.closed:
	case <-ctx.Done():
	}
	return false
}

func (l *lentListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *lentListener) Addr() net.Addr { return l.address }

func (l *lentListener) Close() error {
	l.close()
	return nil
}

// adminStandby answers on the admin address while its service is being replaced.
var adminStandby = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/healthz" {
		w.Header().Set("Retry-After", "5")
		http.Error(w, "Motlan is restarting its store; try again in a moment", http.StatusServiceUnavailable)
	}
})
