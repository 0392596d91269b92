package watchdog

import (
	"context"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/monitor/notice"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// NATS is probed at each pass, but at least this often.
	longestProbeGap = 10 * time.Second
	// blip is how long it may be away without an alert, as for the election of a leader.
	blip = 3 * time.Second
	// maxUnsent is what is kept for a channel that is down while NATS comes and goes.
	maxUnsent = 4
)

// A lookout raises the one alert that cannot go through NATS. It remembers only in memory, so each
// watchdog sends its own.
type lookout struct {
	*watchdog
	lost   time.Time // zero while NATS answers
	firing *pb.Alert
	unsent map[string][]*pb.Notice // by channel
}

func (w *watchdog) watchBus(ctx context.Context) {
	l := &lookout{watchdog: w, unsent: map[string][]*pb.Notice{}}
	for {
		c, asked := w.Config.Get(), w.Bus.Now()
		err := w.Bus.Ping(ctx)
		if ctx.Err() != nil {
			return
		}
		l.judge(c, err, asked)
		l.flush(ctx, c)
		select {
		case <-ctx.Done():
		case <-time.After(min(max(c.Watchdog.Every.Duration, retryAfter), longestProbeGap)):
		}
	}
}

func (l *lookout) judge(c *config.Config, unreachable error, asked time.Time) {
	author := notice.For(c, nil)
	switch {
	case unreachable == nil:
		if l.firing != nil {
			l.queue(author.Resolved(l.firing, asked))
		}
		l.lost, l.firing = time.Time{}, nil
	case l.lost.IsZero():
		l.lost = asked
	case l.firing == nil && asked.Sub(l.lost) >= blip:
		l.Log.Error().Err(unreachable).Msg("NATS is unreachable")
		l.firing = author.Alert(alert.Finding{Topic: alert.Topic{Kind: alert.Bus}, Since: l.lost}, l.lost)
		l.queue(author.Firing(l.firing))
	}
	if l.firing != nil {
		l.outage.Store(l.Bus.Now().UnixNano())
	}
}

func (l *lookout) queue(n *pb.Notice) {
	for _, id := range n.Channels {
		unsent := l.unsent[id]
		l.unsent[id] = append(unsent[max(len(unsent)+1-maxUnsent, 0):], n)
	}
}

// flush makes one try at each channel's notices, in order.
func (l *lookout) flush(ctx context.Context, c *config.Config) {
	if len(l.unsent) == 0 {
		return
	}
	left := map[string][]*pb.Notice{}
	var mu sync.Mutex
	var sends sync.WaitGroup
	for id, to := range alert.AllChannels(c) {
		sends.Go(func() {
			for i, n := range l.unsent[id] {
				if reply := l.send(ctx, c, to, n); reply.Outcome != run.OK {
					l.Log.Warn().Str("channel", to.Name).Stringer("reason", reply.Reason).Msg("cannot send the bus alert yet")
					mu.Lock()
					defer mu.Unlock()
					left[id] = l.unsent[id][i:]
					return
				}
			}
		})
	}
	sends.Wait()
	l.unsent = left
}
