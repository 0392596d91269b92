// Package health lets a service show over NATS that it is making progress, and not merely running.
package health

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/motlan/motlan/internal/retry"
)

const (
	// LoopTimeout is well above one round of a loop that pulls from JetStream.
	LoopTimeout = 30 * time.Second
	// probeTimeout is how long a service has to answer.
	probeTimeout = 5 * time.Second
)

// A Tracker follows the work loops of one service, by name. The zero Tracker is ready to use, and a nil one does nothing.
type Tracker struct{ deadlines sync.Map }

// Progress records that a loop has finished a round. The loop is overdue unless it calls Progress again within that time.
func (t *Tracker) Progress(loop string, within time.Duration) {
	if t != nil {
		t.deadlines.Store(loop, time.Now().Add(within))
	}
}

// Idle records that a loop has ended or waits on purpose. The loop is not checked until its next Progress.
func (t *Tracker) Idle(loop string) {
	if t != nil {
		t.deadlines.Delete(loop)
	}
}

// Healthy is the Check that no loop is overdue.
func (t *Tracker) Healthy(context.Context) bool { return Trackers{t}.Overdue() == "" }

// Trackers are those of one process's services.
type Trackers []*Tracker

// New adds a Tracker.
func (all *Trackers) New() *Tracker {
	*all = append(*all, new(Tracker))
	return (*all)[len(*all)-1]
}

// Overdue names a loop that is overdue, if any is.
func (all Trackers) Overdue() string {
	for _, t := range all {
		for loop, deadline := range t.deadlines.Range {
			if !time.Now().Before(deadline.(time.Time)) {
				return loop.(string)
			}
		}
	}
	return ""
}

// A Check reports whether a service is making progress.
type Check func(context.Context) bool

// Serving is the Check that this process's listener answers 200 at path.
func Serving(listener net.Listener, path string) Check {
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

// AnswerProbes answers each Probe of a service while check passes, until ctx ends.
func AnswerProbes(ctx context.Context, conn *nats.Conn, service string, check Check) error {
	probes := make(chan *nats.Msg, 64)
	subscription, err := conn.ChanSubscribe(subject(service), probes)
	if err != nil {
		return err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // it ends with the connection anyway
	for {
		select {
		case <-ctx.Done():
			return nil
		case probe := <-probes:
			checking, cancel := context.WithTimeout(ctx, probeTimeout)
			if check(checking) {
				_ = probe.Respond(nil) // if the answer is lost, Probe asks again
			}
			cancel()
		}
	}
}

// Probe reports whether any copy of a service is making progress.
func Probe(ctx context.Context, conn *nats.Conn, service string) (answered bool) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	retry.Until(ctx, probeTimeout/20, func() bool { // the service may be starting
		_, err := conn.RequestWithContext(ctx, subject(service), nil)
		answered = err == nil
		return answered
	})
	return answered
}
