package checker

import (
	"context"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/retry"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// NATS is probed at each pass, within these limits.
	shortestProbeGap = time.Second
	longestProbeGap  = 10 * time.Second
	// outageGrace is how long NATS may be unreachable without an alert, as for the election of a leader.
	outageGrace = 3 * time.Second
	// maxUnsent is how many notices are kept for a channel that is down while NATS comes and goes.
	maxUnsent = 4
)

// busAlert is not in check.All: it fires when nothing can be stored, so no pass sees it and the API never lists it.
var busAlert = alert.Kind{Name: "bus", Audience: alert.Technical}

// A busWatcher keeps the state of the `bus` alert in memory, so each watchdog sends its own.
type busWatcher struct {
	*Checker
	lost   time.Time // zero while NATS answers
	firing *pb.Alert
	unsent map[string][]*pb.Notice // by channel
}

// WatchBus probes NATS until ctx ends, and sends the `bus` alert straight to the channels.
func (c *Checker) WatchBus(ctx context.Context, live *config.Live) {
	w := &busWatcher{Checker: c, unsent: map[string][]*pb.Notice{}}
	for {
		settings, asked := live.Get(), c.Bus.Now()
		err := c.Bus.Ping(ctx)
		if ctx.Err() != nil {
			return
		}
		w.update(settings, err, asked)
		w.flush(ctx, settings)
		retry.Sleep(ctx, min(max(settings.Watchdog.Every.Duration, shortestProbeGap), longestProbeGap))
	}
}

func (w *busWatcher) update(c *config.Config, unreachable error, asked time.Time) {
	author := notice.For(c, nil)
	switch {
	case unreachable == nil:
		if w.firing != nil {
			w.queue(author.Resolved(busAlert, w.firing, asked))
		}
		w.lost, w.firing = time.Time{}, nil
	case w.lost.IsZero():
		w.lost = asked
	case w.firing == nil && asked.Sub(w.lost) >= outageGrace:
		w.Log.Error().Err(unreachable).Msg("NATS is unreachable")
		w.firing = author.Alert(alert.Finding{Topic: alert.Topic{Kind: busAlert}, Since: w.lost}, w.lost)
		w.queue(author.Firing(busAlert, w.firing))
	}
	if w.firing != nil {
		w.outage.Store(w.Bus.Now().UnixNano())
	}
}

func (w *busWatcher) queue(n *pb.Notice) {
	for _, id := range n.Channels {
		unsent := w.unsent[id]
		w.unsent[id] = append(unsent[max(len(unsent)+1-maxUnsent, 0):], n)
	}
}

// flush makes one attempt at each channel's notices, in order.
func (w *busWatcher) flush(ctx context.Context, c *config.Config) {
	if len(w.unsent) == 0 {
		return
	}
	left := map[string][]*pb.Notice{}
	var mu sync.Mutex
	var sends sync.WaitGroup
	for id, to := range alert.AllChannels(c) {
		sends.Go(func() {
			for i, n := range w.unsent[id] {
				if reply := w.Send(ctx, c, to, n); reply.Outcome != run.OK {
					w.Log.Warn().Str("channel", to.Name).Stringer("reason", reply.Reason).Msg("cannot send the bus alert yet")
					mu.Lock()
					defer mu.Unlock()
					left[id] = w.unsent[id][i:]
					return
				}
			}
		})
	}
	sends.Wait()
	w.unsent = left
}
