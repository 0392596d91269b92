package bus

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// pull passes up to n messages to take as they come. It returns when all have come, or after expiry.
func pull(
	ctx context.Context, from jetstream.Consumer, n int, expiry time.Duration, take func(jetstream.Msg, *jetstream.MsgMetadata),
) error {
	ctx, cancel := context.WithTimeout(ctx, expiry)
	defer cancel()
	batch, err := from.Fetch(n, jetstream.FetchContext(ctx))
	if err != nil {
		return err
	}
	for msg := range batch.Messages() {
		if meta, err := msg.Metadata(); err == nil {
			take(msg, meta)
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return batch.Error()
}

// MaxDelivery is the size of the largest message with its subjects. A pull for fewer bytes might never get it.
func (b *Bus) MaxDelivery() int { return int(b.Conn.MaxPayload()) + 4096 }

// AsStored returns a delivered message as its stream stores it.
func AsStored(msg jetstream.Msg, meta *jetstream.MsgMetadata) *jetstream.RawStreamMsg {
	return &jetstream.RawStreamMsg{
		Subject: msg.Subject(), Header: msg.Headers(), Data: msg.Data(), Sequence: meta.Sequence.Stream, Time: meta.Timestamp,
	}
}

// ReloadGrace is how many ack waits a reload is given to reach every process. Until then, a source, flow or
// destination that this process does not know may already be known to another.
const ReloadGrace = 6

// A Receipt answers a delivery. An answer that is lost only means another delivery.
type Receipt interface {
	Ack() error
	NakWithDelay(time.Duration) error
	InProgress() error
}

// Hold keeps a message from being delivered again, until release is called. Answer the message after release:
// a late InProgress would replace a Nak's delay.
func Hold(receipt Receipt, ackWait time.Duration) (release func()) {
	var mu sync.Mutex
	mu.Lock()
	defer mu.Unlock()
	var timer *time.Timer
	timer = time.AfterFunc(ackWait/3, func() {
		mu.Lock()
		defer mu.Unlock()
		if timer != nil {
			_ = receipt.InProgress()
			timer.Reset(ackWait / 3)
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
		timer = nil
	}
}
