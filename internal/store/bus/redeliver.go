package bus

import (
	"context"
	"fmt"
)

// RedeliverEvents returns to their queue the events that a classifier had when the embedded server last stopped.
// They would otherwise wait out the ack wait. Call it before a classifier starts.
func (b *Bus) RedeliverEvents(ctx context.Context) error {
	info, err := b.consumerInfo(ctx, Events, Classifier)
	if err != nil || info.NumAckPending == 0 {
		return err
	}
	// The server does not list them, but it ignores a Nak for any other. In an ack's subject, the stream's sequence
	// stands between the count of deliveries and the consumer's sequence, a time and the count of messages left.
	nak, last := []byte("-NAK"), info.Delivered.Stream
	subject := func(sequence uint64) string {
		return fmt.Sprintf("$JS.ACK.%s.%s.1.%d.%d.0.0", Events, Classifier, sequence, info.Delivered.Consumer)
	}
	for sequence := max(info.AckFloor.Stream, last-min(last, MaxAhead)) + 1; sequence < last; sequence++ {
		if err := b.Conn.Publish(subject(sequence), nak); err != nil {
			return err
		}
	}
	// They are handled in order. Once the last is answered, none can meet a new delivery.
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err = b.Conn.RequestWithContext(ctx, subject(last), nak)
	return err
}
