package bus

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// MaxAhead is how many messages of a stream that all shops share may be delivered and not yet answered.
	MaxAhead = 50_000
	// On a cluster each InProgress is a replicated write, and Hold sends three in an ack wait. Thousands a second would
	// leave the servers no time for the messages themselves, so the hand would never empty.
	heldPerSecondOfAckWait = 150
	// A pull asks for at least minPull messages and at most maxPull.
	minPull, maxPull = 8, 256
)

// Ahead is how many messages one process may have in hand. A shop's message is seen at once, unless more than these
// wait in front of it.
func (b *Bus) Ahead() int {
	if b.Settings.Replicas <= 1 {
		return MaxAhead
	}
	return min(max(maxPull, int(heldPerSecondOfAckWait*b.Settings.AckWait.Seconds())), MaxAhead)
}

// A Place tells a message from every other, even after a damaged stream has used its sequence again.
type Place struct {
	Sequence uint64
	At       int64
}

// A Hand holds the messages that a process has pulled and not yet answered. The stream is in order of arrival,
// so a process finds a quiet shop's message only by taking the busy shop's that are in front of it.
type Hand struct {
	ackWait time.Duration
	freed   chan struct{}

	mu   sync.Mutex
	held map[Place]bool
}

// NewHand returns an empty hand, for one goroutine to fill.
func (b *Bus) NewHand() *Hand {
	return &Hand{ackWait: b.Settings.AckWait.Duration, freed: make(chan struct{}, 1), held: map[Place]bool{}}
}

// Take is Hold, unless the hand has the message already: then it returns nil, and the first delivery answers for both.
func (h *Hand) Take(place Place, receipt Receipt) (release func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.held[place] {
		return nil
	}
	h.held[place] = true
	stopHolding := Hold(receipt, h.ackWait)
	return func() {
		stopHolding()
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.held, place)
		select {
		case h.freed <- struct{}{}:
		default:
		}
	}
}

// Len counts the messages in hand.
func (h *Hand) Len() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.held)
}

// Room waits until a pull is worth making, and returns for how many messages, so that no more than limit are in hand.
func (h *Hand) Room(ctx context.Context, limit int) (int, error) {
	for limit-h.Len() < minPull && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-h.freed:
		}
	}
	return min(limit-h.Len(), maxPull), ctx.Err()
}

// GiveBack has a message delivered again as soon as possible. The server stores a delay, however short,
// but forgets a plain Nak when it restarts.
func GiveBack(receipt Receipt) { _ = receipt.NakWithDelay(time.Nanosecond) }

// A replyReceipt answers a message without keeping its body in memory, as a jetstream.Msg would.
type replyReceipt struct {
	conn    *nats.Conn
	subject string
}

func (b *Bus) receiptOf(msg jetstream.Msg) Receipt { return replyReceipt{b.Conn, msg.Reply()} }

func (r replyReceipt) Ack() error { return r.conn.Publish(r.subject, []byte("+ACK")) }

func (r replyReceipt) InProgress() error { return r.conn.Publish(r.subject, []byte("+WPI")) }

func (r replyReceipt) NakWithDelay(delay time.Duration) error {
	answer := []byte("-NAK")
	if delay > 0 {
		answer = fmt.Appendf(answer, ` {"delay": %d}`, delay.Nanoseconds())
	}
	return r.conn.Publish(r.subject, answer)
}
