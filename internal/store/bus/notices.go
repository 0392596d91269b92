package bus

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Notices is the watchdog's outbox, with a subject and a consumer for each of a channel's queues.
const Notices = "NOTICES"

// noticeMaxAge is how long a channel may be down before it misses a notice.
const noticeMaxAge = 7 * 24 * time.Hour

func noticesStream() jetstream.StreamConfig {
	// Not a work queue, which would forget at a restart the ids that it has delivered.
	return jetstream.StreamConfig{
		Name: Notices, Subjects: []string{noticeSubject("*.*")}, MaxAge: noticeMaxAge, Duplicates: noticeMaxAge,
	}
}

const (
	noticePrefix = "motlan.notices."
	// floodSuffix follows a channel's id in the name of its second queue.
	floodSuffix = "+flood"
)

func noticeSubject(queue string) string { return noticePrefix + queue }

func noticeConsumer(queue string) string { return strings.ReplaceAll(queue, ".", "_") }

// NoticeQueues names a channel's queues. One that shops share has a second for floods, behind which nothing else waits.
func NoticeQueues(channel string) []string {
	if config.OwnerOf(channel) == config.ChannelOwner {
		return []string{channel, channel + floodSuffix}
	}
	return []string{channel}
}

// QueueOfNotice returns the queue's name from a notice's subject.
func QueueOfNotice(subject string) string { return strings.TrimPrefix(subject, noticePrefix) }

// PublishNotice queues a notice for each of its channels. Doing so again changes nothing.
func (b *Bus) PublishNotice(ctx context.Context, n *pb.Notice) error {
	data, err := kv.Marshal(n)
	if err != nil {
		return err
	}
	for _, channel := range n.Channels {
		header := nats.Header{jetstream.MsgIDHeader: {n.Id + " " + channel}}
		queues := NoticeQueues(channel)
		if n.InFlood {
			queues = queues[len(queues)-1:]
		}
		if _, err := b.Publish(ctx, &nats.Msg{Subject: noticeSubject(queues[0]), Header: header, Data: data}); err != nil {
			return err
		}
	}
	return nil
}

// TakeNotices passes a queue's notices to take, until ctx ends or NATS fails. Over all watchdogs they come
// one at a time, so that "resolved" never overtakes "firing".
func (b *Bus) TakeNotices(ctx context.Context, queue string, take func(jetstream.Msg)) error {
	consumer, err := b.JS.CreateOrUpdateConsumer(ctx, Notices, jetstream.ConsumerConfig{
		Durable: noticeConsumer(queue), FilterSubject: noticeSubject(queue), AckPolicy: jetstream.AckExplicitPolicy, MaxAckPending: 1,
		AckWait:           max(requestTimeout, b.Settings.AckWait.Duration), // here a second delivery is a second message
		InactiveThreshold: 2 * noticeMaxAge,                                 // a removed channel's consumer outlives what it has sent
	})
	for err == nil && ctx.Err() == nil {
		err = pull(ctx, consumer, 1, pullExpiry, func(msg jetstream.Msg, _ *jetstream.MsgMetadata) { take(msg) })
	}
	return err
}

// RemoveNotices shows remove each notice that has not been sent yet, and deletes those for which it says so.
func (b *Bus) RemoveNotices(ctx context.Context, remove func(channel string, n *pb.Notice) (bool, error)) error {
	stream, err := b.JS.Stream(ctx, Notices)
	if err != nil {
		return err
	}
	queues := map[string]bool{}
	if err := b.eachSubject(ctx, Notices, noticeSubject("*.*"), func(s string) { queues[QueueOfNotice(s)] = true }); err != nil {
		return err
	}
	for queue := range queues {
		consumer, err := b.consumerInfo(ctx, Notices, noticeConsumer(queue))
		if err != nil {
			return err
		}
		var failure error
		err = Scan(ctx, stream, noticeSubject(queue), consumer.AckFloor.Stream+1, func(msg *jetstream.RawStreamMsg) bool {
			n, gone := new(pb.Notice), false
			if kv.Unmarshal(msg.Data, n) == nil {
				gone, failure = remove(strings.TrimSuffix(queue, floodSuffix), n)
			}
			if gone && failure == nil {
				failure = removeMessage(ctx, stream, msg.Sequence)
			}
			return failure == nil
		})
		if err = cmp.Or(err, failure); err != nil {
			return err
		}
	}
	return nil
}

// NoticesAfter lists a queue's notices that came after a sequence, leaving out any that cannot be read.
func (b *Bus) NoticesAfter(ctx context.Context, queue string, sequence uint64) (notices []*pb.Notice, _ error) {
	stream, err := b.JS.Stream(ctx, Notices)
	if err != nil {
		return nil, err
	}
	err = Scan(ctx, stream, noticeSubject(queue), sequence+1, func(msg *jetstream.RawStreamMsg) bool {
		if n := new(pb.Notice); kv.Unmarshal(msg.Data, n) == nil {
			notices = append(notices, n)
		}
		return true
	})
	return notices, err
}
