// Package direct tells people what cannot go through the store: that it is broken, or cannot be reached.
// Its notices wait in memory, so each process sends its own.
package direct

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/retry"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// maxUnsent is how many notices are kept for a channel that is down. The oldest go first.
	maxUnsent                = 8
	firstPause, longestPause = 250 * time.Millisecond, 30 * time.Second
)

// A Sender makes one call to a channel, without NATS.
type Sender func(context.Context, *config.Config, *config.Destination, *pb.Notice) run.Reply

// An Outbox sends each channel's notices in order, until the channel takes them.
type Outbox struct {
	config *config.Live
	send   Sender
	log    zerolog.Logger

	ctx     context.Context
	stop    context.CancelFunc
	sending sync.WaitGroup
	mu      sync.Mutex
	unsent  map[string][]*pb.Notice // by channel; each entry has a goroutine
}

// NewOutbox returns an outbox that sends until Close.
func NewOutbox(c *config.Live, send Sender, log zerolog.Logger) *Outbox {
	o := &Outbox{config: c, send: send, log: log, unsent: map[string][]*pb.Notice{}}
	o.ctx, o.stop = context.WithCancel(context.Background())
	return o
}

// Close drops what has not been sent.
func (o *Outbox) Close() {
	o.stop()
	o.sending.Wait()
}

// Post queues a notice for its channels, and does not wait. One that has none goes to the log.
func (o *Outbox) Post(n *pb.Notice) {
	if len(n.Channels) == 0 {
		o.log.Warn().Str("kind", n.Kind).Str("state", n.State).Str("notice", n.Message).Msg("no channel to tell")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, id := range n.Channels {
		unsent, served := o.unsent[id]
		o.unsent[id] = append(unsent[max(len(unsent)+1-maxUnsent, 0):], n)
		if !served {
			o.sending.Go(func() { o.serve(id) })
		}
	}
}

func (o *Outbox) serve(channel string) {
	for n := o.next(channel, nil); n != nil && o.ctx.Err() == nil; n = o.next(channel, n) {
		for pause := firstPause; !o.try(channel, n) && retry.Sleep(o.ctx, pause); {
			pause = min(2*pause, longestPause)
		}
	}
}

// next removes a notice that has been dealt with, and returns the channel's oldest, or nil.
func (o *Outbox) next(channel string, done *pb.Notice) *pb.Notice {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.unsent[channel] = slices.DeleteFunc(o.unsent[channel], func(n *pb.Notice) bool { return n == done }); len(o.unsent[channel]) > 0 {
		return o.unsent[channel][0]
	}
	delete(o.unsent, channel)
	return nil
}

// try reports whether the notice needs no further try.
func (o *Outbox) try(channel string, n *pb.Notice) bool {
	c := o.config.Get()
	to := alert.AllChannels(c)[channel]
	if to == nil { // a reload has removed it
		return true
	}
	reply := o.send(o.ctx, c, to, n)
	if reply.Outcome != run.OK && o.ctx.Err() == nil {
		o.log.Warn().Str("channel", to.Name).Str("kind", n.Kind).Stringer("reason", reply.Reason).Msg("cannot send a notice yet")
	}
	return reply.Outcome == run.OK
}
