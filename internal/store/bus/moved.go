package bus

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// headerOrigin holds a moved event's origin, since this stream gives it another sequence and time.
const headerOrigin = "Motlan-Origin"

// An origin is what an event was in the installation that its shop was moved from.
type origin struct {
	id       string
	sequence uint64
	// received is in Unix nanoseconds.
	received int64
	copy     bool
}

func originOf(msg *jetstream.RawStreamMsg) (o origin, moved bool) {
	text := msg.Header.Get(headerOrigin)
	if text == "" {
		return origin{}, false
	}
	var read origin
	_, err := fmt.Sscan(text, &read.id, &read.sequence, &read.received, &read.copy)
	return read, err == nil
}

// PublishMoved stores an event of another installation, with its ID and its time, and returns its sequence here.
// It is stored even if a resend of it has come here first.
func (b *Bus) PublishMoved(ctx context.Context, e Event) (sequence uint64, _ error) {
	msg := e.message()
	msg.Header.Set(headerOrigin, fmt.Sprintf("%s %d %d %t", e.ID, e.Sequence, e.ReceivedAt.UnixNano(), e.Copy))
	if !e.Copy && b.Now().Sub(e.ReceivedAt) < b.Settings.DedupWindow.Duration {
		msg.Header.Set(jetstream.MsgIDHeader, e.ID)
	}
	ack, err := b.Publish(ctx, msg)
	if err == nil && ack.Duplicate {
		msg.Header.Del(jetstream.MsgIDHeader)
		ack, err = b.Publish(ctx, msg)
	}
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// OldSequence returns the sequence that a message of EVENTS had before PublishMoved, or 0 if it was received here.
func OldSequence(msg *jetstream.RawStreamMsg) uint64 {
	o, _ := originOf(msg)
	return o.sequence
}
