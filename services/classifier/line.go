package classifier

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/stack"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/ledger"
)

// A task is a delivery on its way through the classifier.
type task struct {
	bus.Delivery
	size int
	// body is nil if the body was dropped for lack of room.
	body *fair.Claim
	grant
	// position orders it among the events of its source.
	position position
	// letGo takes it out of the hand.
	letGo func()
	// direct has the jobs that it must not be acknowledged before.
	direct ledger.Direct
}

// enqueue puts a delivery in its shop's line. It starts unless ctx ends first, and then goes on until work does.
func (c *classifier) enqueue(ctx, work context.Context, d bus.Delivery) {
	t := &task{Delivery: d, size: len(d.Event.Body), letGo: c.hand.Take(d.Event.Place(), d.Receipt)}
	if t.letGo == nil {
		return
	}
	t.direct.Ledger = c.Ledger
	if t.body = c.bodies.TryAcquire(t.Event.Shop, t.size); t.body == nil {
		t.Event.Body = nil
	}
	c.lines.Add(t.Event.Shop, func() {
		if err := c.awaitTurn(ctx, t); err != nil {
			c.answer(ctx, t, 0, err)
			return
		}
		t.position = c.sources.take(t.Event.Shop + "." + t.Event.Source)
		c.inProgress.Go(func() {
			stack.ReserveTwice() // it may also render a direct job's write
			delay, err := c.classify(work, t)
			if delay == 0 && err == nil {
				err = c.awaitDirect(work, t)
			}
			c.answer(work, t, delay, err)
		})
	})
}

// errEventGone says that an event was removed while it waited in line.
var errEventGone = errors.New("the event is no longer stored")

// awaitTurn returns once the task has its grant and its body.
func (c *classifier) awaitTurn(ctx context.Context, t *task) (err error) {
	defer t.body.Release()
	if t.grant, err = c.grant(ctx, t.Event.Shop, t.size); err != nil || t.body != nil {
		return err
	}
	var stored bus.Event
	err = c.persist(ctx, func() (err error) {
		if stored, err = c.Bus.Event(ctx, t.Event.Sequence); errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		return err
	})
	if t.Event.Body, t.Event.Rest = stored.Body, stored.Rest; err == nil && stored.ID != t.Event.ID {
		return errEventGone
	}
	return err
}

// answer ends a task. A lost answer only causes another delivery.
func (c *classifier) answer(ctx context.Context, t *task, delay time.Duration, err error) {
	t.release()
	t.letGo()
	c.progress()
	switch {
	case errors.Is(err, errEventGone): // an answer might be taken for another event that has its sequence now
	case ctx.Err() != nil:
		bus.GiveBack(t)
	case err != nil:
		c.Log.Error().Err(err).Str("shop", t.Event.Shop).Str("event", t.Event.ID).Msg("cannot classify; trying again later")
		_ = t.NakWithDelay(c.ackWait)
	case delay > 0:
		_ = t.NakWithDelay(delay)
	default:
		_ = t.Ack()
	}
}
