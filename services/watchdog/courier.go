package watchdog

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// maxRefusals ends the tries at a notice that its channel refuses, since it holds up those behind it.
	maxRefusals = 3
	// patience is how many tries, over about a quarter of an hour, pass before a channel is reported as down.
	patience = 11
	// maxRetryAfter caps the delay that a channel may ask for.
	maxRetryAfter = time.Hour
)

var resend = run.Backoff{First: time.Second, Factor: 2, Max: 5 * time.Minute}

// sendNotices keeps one courier for each channel, so that a dead channel delays no other.
func (w *watchdog) sendNotices(ctx context.Context) {
	var couriers sync.WaitGroup
	defer couriers.Wait()
	for ctx.Err() == nil {
		c, reloaded := w.Config.Watch()
		shift, end := context.WithCancel(ctx)
		for id, to := range alert.AllChannels(c) {
			couriers.Go(func() {
				w.persist(shift, "read the notices for "+to.Name, func(ctx context.Context) error {
					return w.Bus.TakeNotices(ctx, id, func(msg jetstream.Msg) {
						// A call in flight ends within its timeout. Cutting it short would mean sending it again.
						w.deliver(context.WithoutCancel(ctx), c, to, msg)
						// Notices keep to `rate`, but not through the gate: they must also tell that it is shut.
						retry.Sleep(ctx, to.Rate.Interval())
					})
				})
			})
		}
		select {
		case <-ctx.Done():
		case <-reloaded:
		}
		end()
	}
}

// deliver makes one try at one notice. A doubtful try is repeated: better told twice than never.
func (w *watchdog) deliver(ctx context.Context, c *config.Config, to *config.Destination, msg jetstream.Msg) {
	var n pb.Notice
	meta, err := msg.Metadata()
	if err = cmp.Or(err, kv.Unmarshal(msg.Data(), &n)); err != nil {
		w.Log.Error().Err(err).Str("channel", to.Name).Msg("dropped a notice that cannot be read")
		_ = msg.Term()
		return
	}
	release := hold(msg, w.Bus.Settings.AckWait.Duration)
	var reply run.Reply
	if len(n.CreatorOf) > 0 {
		reply = w.mailCreator(ctx, c, to, &n)
	} else {
		reply = w.send(ctx, c, to, &n)
	}
	release()

	try := uint32(meta.NumDelivered)
	log := w.Log.With().Str("channel", to.Name).Str("kind", n.Kind).Str("state", n.State).Str("shop", n.Shop).
		Uint32("attempt", try).Str("outcome", reply.Outcome.Name()).Logger()
	if reply.Outcome == run.OK {
		log.Info().Msg("sent a notice")
		_ = msg.DoubleAck(ctx)
		return
	}
	refused := reply.Outcome == run.Failed && try >= maxRefusals
	if refused || try >= patience {
		err = w.passOn(ctx, c, to, &n, reply.Reason.String())
	}
	if !refused && try >= patience && err == nil {
		err = w.passOnQueue(ctx, c, to, meta.Sequence.Stream, reply.Reason.String())
	}
	if refused && err == nil {
		log.Error().Stringer("reason", reply.Reason).Str("notice", n.Message).Msg("gave up on a notice that its channel refuses")
		_ = msg.DoubleAck(ctx)
		return
	}
	delay := max(resend.After(try, rand.Float64()), min(reply.RetryAfter, maxRetryAfter))
	log.Warn().Err(err).Stringer("reason", reply.Reason).Dur("delay", delay).Msg("cannot send a notice yet")
	_ = msg.NakWithDelay(delay)
}

// send makes one call. The reason in its reply is masked.
func (w *watchdog) send(
	ctx context.Context, c *config.Config, to *config.Destination, n *pb.Notice, recipients ...string,
) run.Reply {
	ctx, cancel := context.WithTimeout(ctx, to.Timeout.Duration)
	defer cancel()
	request, err := destination.PrepareNotice(to, destination.Notice{
		Kind: n.Kind, State: n.State, Shop: n.Shop, Subject: n.Subject, Message: n.Message, Link: n.Link,
		Recipients: recipients,
	})
	var reply run.Reply
	if err != nil {
		reply = run.Reply{Outcome: run.Failed, Reason: phrase.Of(err)}
	} else {
		reply = w.client.Send(ctx, request, destination.Credential{})
	}
	w.Metrics.Notification(to, n.Kind, reply.Outcome)
	reply.Reason = mask.New(c.Secrets, nil, nil).Phrase(reply.Reason)
	return reply
}

// passOn gives a stuck notice to other channels, once.
func (w *watchdog) passOn(ctx context.Context, c *config.Config, to *config.Destination, n *pb.Notice, why string) error {
	if strings.HasSuffix(n.Id, notice.UndeliveredSuffix) {
		return nil
	}
	return w.store.Publish(ctx, notice.For(c, c.Shops[n.Shop]).Undelivered(n, to, why))
}

// passOnQueue does so for the notices that wait behind a stuck one, unless they reach someone else anyway.
func (w *watchdog) passOnQueue(ctx context.Context, c *config.Config, to *config.Destination, stuck uint64, why string) error {
	waiting, err := w.Bus.NoticesAfter(ctx, to.ID, stuck)
	for _, n := range waiting {
		if err == nil && len(n.Channels) == 1 && len(n.CreatorOf) == 0 {
			err = w.passOn(ctx, c, to, n, why)
		}
	}
	return err
}

// hold keeps a message from another watchdog until release is called.
func hold(msg jetstream.Msg, ackWait time.Duration) (release func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(ackWait / 4):
				_ = msg.InProgress()
			}
		}
	}()
	return func() { done <- struct{}{} }
}
