// Package health lets a service prove over NATS that it is making progress, and not merely running.
package health

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// Round is well above one round of a loop that pulls from JetStream.
	Round = 30 * time.Second
	// patience is how long a service has to answer.
	patience = 5 * time.Second
)

// A Pulse follows the work loops of one service, by name. The zero Pulse is ready, and a nil one ignores all.
type Pulse struct{ due sync.Map }

// Beat says that a loop has gone round, and will again within some time.
func (p *Pulse) Beat(loop string, within time.Duration) {
	if p != nil {
		p.due.Store(loop, time.Now().Add(within))
	}
}

// Rest says that a loop has ended, or waits on purpose until its next beat.
func (p *Pulse) Rest(loop string) {
	if p != nil {
		p.due.Delete(loop)
	}
}

// Alive is the Proof that no loop is overdue.
func (p *Pulse) Alive(context.Context) bool {
	for _, due := range p.due.Range {
		if !time.Now().Before(due.(time.Time)) {
			return false
		}
	}
	return true
}

// A Proof reports whether a service is making progress.
type Proof func(context.Context) bool

// Serving is the Proof that this process's listener answers 200 at path.
func Serving(listener net.Listener, path string) Proof {
	client := &http.Client{Transport: &http.Transport{ // with no proxy
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
		},
	}}
	return func(ctx context.Context) bool {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://localhost"+path, nil)
		reply, err := client.Do(request)
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	}
}

func subject(service string) string { return "motlan.control.pulse." + service }

// Answer replies for a service whenever its proof holds, until ctx ends.
func Answer(ctx context.Context, conn *nats.Conn, service string, proof Proof) error {
	questions := make(chan *nats.Msg, 64)
	subscription, err := conn.ChanSubscribe(subject(service), questions)
	if err != nil {
		return err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // it ends with the connection anyway
	for {
		select {
		case <-ctx.Done():
			return nil
		case question := <-questions:
			proving, cancel := context.WithTimeout(ctx, patience)
			if proof(proving) {
				_ = question.Respond(nil) // the asker takes a lost answer for none
			}
			cancel()
		}
	}
}

// Felt reports whether any copy of a service is making progress.
func Felt(ctx context.Context, conn *nats.Conn, service string) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		if _, err := conn.RequestWithContext(ctx, subject(service), nil); err == nil {
			return true
		}
		select { // it may be starting
		case <-ctx.Done():
			return false
		case <-time.After(patience / 20):
		}
	}
}
