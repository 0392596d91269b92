package notifier

import (
	"cmp"
	"context"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// maxRefusals ends the attempts at a notice that its channel refuses, since it holds up those behind it.
	maxRefusals = 3
	// downAfter is how many attempts, over about a quarter of an hour, pass before a channel is reported as down.
	downAfter = 11
	// maxRetryAfter caps the delay that a channel may ask for.
	maxRetryAfter = time.Hour
)

var resend = run.Backoff{First: time.Second, Factor: 2, Max: 5 * time.Minute}

// Serve delivers the notices of each of a channel's queues in order, until ctx ends or NATS fails. The queues take turns.
func (nf *Notifier) Serve(ctx context.Context, c *config.Config, to *config.Destination) error {
	turns := fair.NewBudget(fair.Limits{Shared: 1})
	queues, ctx := errgroup.WithContext(ctx)
	for _, queue := range bus.NoticeQueues(to.ID) {
		queues.Go(func() error {
			return nf.Bus.TakeNotices(ctx, queue, func(msg jetstream.Msg) {
				release := bus.Hold(msg, nf.Bus.Settings.AckWait.Duration)
				turn, err := turns.Acquire(ctx, queue, 1)
				defer turn.Release()
				_ = msg.InProgress() // Deliver's own hold counts from now
				if release(); err != nil {
					bus.GiveBack(msg)
					return
				}
				// A call in flight ends within its timeout. Cutting it short would mean sending it again.
				nf.Deliver(context.WithoutCancel(ctx), c, to, msg)
				// Notices keep to `rate`, but not through the gate: they must also tell that it is shut.
				retry.Sleep(ctx, to.Rate.Interval())
			})
		})
	}
	return queues.Wait()
}

// Deliver makes one attempt at one notice. An attempt in doubt is repeated: a notice sent twice does less harm than one lost.
func (nf *Notifier) Deliver(ctx context.Context, c *config.Config, to *config.Destination, msg jetstream.Msg) {
	var n pb.Notice
	meta, err := msg.Metadata()
	if err = cmp.Or(err, kv.Unmarshal(msg.Data(), &n)); err != nil {
		nf.Log.Error().Err(err).Str("channel", to.Name).Msg("dropped a notice that cannot be read")
		_ = msg.Term()
		return
	}
	release := bus.Hold(msg, nf.Bus.Settings.AckWait.Duration)
	var reply run.Reply
	if len(n.CreatorOf) > 0 {
		reply = nf.mailCreator(ctx, c, to, &n)
	} else {
		reply = nf.Send(ctx, c, to, &n)
	}
	release()

	attempt := uint32(meta.NumDelivered)
	log := nf.Log.With().Str("channel", to.Name).Str("kind", n.Kind).Str("state", n.State).Str("shop", n.Shop).
		Uint32("attempt", attempt).Str("outcome", reply.Outcome.Name()).Logger()
	if reply.Outcome == run.OK {
		log.Info().Msg("sent a notice")
		_ = msg.DoubleAck(ctx)
		return
	}
	refused := reply.Outcome == run.Failed && attempt >= maxRefusals
	if refused || attempt >= downAfter {
		err = nf.forward(ctx, c, to, &n, reply.Reason)
	}
	if !refused && attempt >= downAfter && err == nil {
		err = nf.forwardQueue(ctx, c, to, bus.QueueOfNotice(msg.Subject()), meta.Sequence.Stream, reply.Reason)
	}
	if refused && err == nil {
		log.Error().Stringer("reason", reply.Reason).Str("notice", n.Message).Msg("gave up on a notice that its channel refuses")
		_ = msg.DoubleAck(ctx)
		return
	}
	delay := max(resend.After(attempt, rand.Float64()), min(reply.RetryAfter, maxRetryAfter))
	log.Warn().Err(err).Stringer("reason", reply.Reason).Dur("delay", delay).Msg("cannot send a notice yet")
	_ = msg.NakWithDelay(delay)
}

// Send makes one call to a channel, without NATS. The reason in its reply is masked.
func (nf *Notifier) Send(ctx context.Context, c *config.Config, to *config.Destination, n *pb.Notice) run.Reply {
	return nf.sendTo(ctx, c, to, n, nil)
}

func (nf *Notifier) sendTo(
	ctx context.Context, c *config.Config, to *config.Destination, n *pb.Notice, recipients []string,
) run.Reply {
	ctx, cancel := context.WithTimeout(ctx, to.Timeout.Duration)
	defer cancel()
	request, err := destination.PrepareNotice(to, destination.Notice{
		Kind: n.Kind, State: n.State, Shop: n.Shop, Subject: n.Subject, Message: notice.MessageFor(c, to, n), Link: n.Link,
		Recipients: recipients,
	})
	var reply run.Reply
	if err != nil {
		reply = run.Reply{Outcome: run.Failed, Reason: phrase.Of(err)}
	} else {
		reply = nf.Client.Send(ctx, request, destination.Credential{})
	}
	nf.Metrics.Notification(to, n.Kind, reply.Outcome)
	reply.Reason = mask.New(c.Secrets, nil, nil).Phrase(reply.Reason)
	return reply
}

// forward gives a stuck notice to other channels, once.
func (nf *Notifier) forward(ctx context.Context, c *config.Config, to *config.Destination, n *pb.Notice, why phrase.Phrase) error {
	if strings.HasSuffix(n.Id, notice.UndeliveredSuffix) {
		return nil
	}
	return nf.Alerts.Publish(ctx, notice.For(c, c.Shops[n.Shop]).Undelivered(n, to, why))
}

// forwardQueue forwards the notices that wait behind a stuck one, unless they reach someone else anyway.
func (nf *Notifier) forwardQueue(
	ctx context.Context, c *config.Config, to *config.Destination, queue string, stuck uint64, why phrase.Phrase,
) error {
	waiting, err := nf.Bus.NoticesAfter(ctx, queue, stuck)
	for _, n := range waiting {
		if err == nil && len(n.Channels) == 1 && len(n.CreatorOf) == 0 {
			err = nf.forward(ctx, c, to, n, why)
		}
	}
	return err
}
