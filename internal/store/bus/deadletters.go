package bus

import (
	"context"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const deadLetterConsumer = "watchdog"

// advisoryPrefix begins the subject of the server's advisory that a job ran out of deliveries.
const advisoryPrefix = "$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES." + Jobs + "."

const advisorySubjects = advisoryPrefix + "*"

// PublishDeadLetter announces a death. Copies within two minutes are dropped.
func (b *Bus) PublishDeadLetter(ctx context.Context, letter *pb.DeadLetter) error {
	data, err := kv.Marshal(letter)
	if err != nil {
		return err
	}
	_, err = b.Publish(ctx, &nats.Msg{
		Subject: "motlan.dead." + letter.Shop + "." + letter.Flow, Data: data,
		Header: nats.Header{jetstream.MsgIDHeader: {fmt.Sprintf("%s.%d", letter.Run, letter.Death)}},
	})
	return err
}

// A Letter is one delivery of an entry of DEAD_LETTERS.
type Letter struct {
	Shop string
	// Advisory says that Data is the server's, and no pb.DeadLetter.
	Advisory bool
	Data     []byte
	Place    Place
	Receipt
}

// TakeDeadLetters passes this process's share of DEAD_LETTERS to take, until ctx ends or NATS fails.
// Before each pull, room says for how many.
func (b *Bus) TakeDeadLetters(ctx context.Context, room func() (int, error), take func(Letter)) error {
	consumer, err := b.JS.CreateOrUpdateConsumer(ctx, DeadLetters, jetstream.ConsumerConfig{
		Durable: deadLetterConsumer, AckPolicy: jetstream.AckExplicitPolicy, AckWait: b.Settings.AckWait.Duration, MaxAckPending: MaxAhead,
	})
	for n := 0; err == nil; {
		if n, err = room(); err != nil {
			break
		}
		err = pull(ctx, consumer, n, pullExpiry, func(msg jetstream.Msg, meta *jetstream.MsgMetadata) {
			shop := strings.Split(msg.Subject(), ".")[2]
			lane, advisory := strings.CutPrefix(msg.Subject(), advisoryPrefix)
			if advisory {
				shop, _, _ = strings.Cut(lane, "_")
			}
			take(Letter{shop, advisory, msg.Data(), Place{meta.Sequence.Stream, meta.Timestamp.UnixNano()}, b.receiptOf(msg)})
		})
	}
	return err
}

// DeadLettersUnread counts the entries that no watchdog has tried to deal with yet.
func (b *Bus) DeadLettersUnread(ctx context.Context) (uint64, error) {
	consumer, err := b.JS.Consumer(ctx, DeadLetters, deadLetterConsumer)
	if err != nil {
		return 0, err
	}
	info := consumer.CachedInfo()
	return info.NumPending + uint64(max(info.NumAckPending-info.NumRedelivered, 0)), nil
}
