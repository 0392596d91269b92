package sandbox

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
)

// A wait looks less often as it grows longer, since looking takes the CPU that it is waiting for.
const minPause, maxPause = 25 * time.Millisecond, 250 * time.Millisecond

// Until waits for a condition, and reports whether it held before ctx ended.
func Until(ctx context.Context, holds func() bool) bool {
	for began := time.Now(); !holds(); {
		if !retry.Sleep(ctx, min(max(time.Since(began)/8, minPause), maxPause)) {
			return false
		}
	}
	return true
}

// Idle reports whether every stored event is classified and no job is left. Only then does a count
// at the warehouse prove that nothing more is coming.
func Idle(ctx context.Context, js jetstream.JetStream) bool {
	return Classified(ctx, js) && Jobs(ctx, js) == 0 // in this order: an event's job is queued before its ack
}

// Classified reports whether the classifier has finished with every stored event.
func Classified(ctx context.Context, js jetstream.JetStream) bool {
	events, err := js.Stream(ctx, bus.Events)
	if err != nil {
		return false
	}
	classifier, err := js.Consumer(ctx, bus.Events, bus.Classifier)
	if err != nil {
		return false
	}
	// NumPending cannot be used: the server counts an event there a moment after it has acknowledged it.
	// Nor can the last sequence: after a restore, it may belong to an event that the backup does not hold.
	seen := classifier.CachedInfo()
	_, err = events.GetMsg(ctx, seen.Delivered.Stream+1, jetstream.WithGetMsgSubject(bus.EventSubject("*", "*")))
	return errors.Is(err, jetstream.ErrMsgNotFound) && seen.NumAckPending == 0
}

// Jobs counts the jobs that are waiting or being worked on; -1 if NATS does not say.
func Jobs(ctx context.Context, js jetstream.JetStream) int {
	jobs, err := js.Stream(ctx, bus.Jobs)
	if err != nil {
		return -1
	}
	return int(jobs.CachedInfo().State.Msgs)
}

// Await is Until with an error that says what did not happen.
func Await(ctx context.Context, otherwise string, holds func() bool) error {
	if !Until(ctx, holds) {
		return errors.New(otherwise)
	}
	return nil
}
