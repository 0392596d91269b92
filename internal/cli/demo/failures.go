package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
)

const (
	overlapping = 20
	forgeries   = 5 // enough for an alert
	// unstocked is the order that the warehouse refuses, once.
	unstocked = 1006

	shortSilence = 2 * time.Second
	usualSilence = 3 * time.Hour
)

// Failures are the six that every flow must survive.
var Failures = []Failure{
	{sandbox.Resend, "#1001, the same bytes again, then with a field changed", playResend},
	{sandbox.Overlap, fmt.Sprintf("#1002, %d times at once, no two alike", overlapping), playOverlap},
	{sandbox.Outage, "#1003 while the warehouse is down; #1004, whose reply is lost", playNetwork},
	{sandbox.WrongData, "#1005 with a quantity of 0; #1006 with an unknown product", playWrongData},
	{sandbox.Forgery, fmt.Sprintf("#1007, %d times, signed with another secret", forgeries), playForgery},
	{sandbox.Silence, "nothing for 2 s (3 business hours in real life), then #1008", playSilence},
}

// variant is the order in other bytes, which only its key gives away.
func variant(order standin.Order, n int) standin.Webhook {
	order.Note = fmt.Sprint("delivery ", n)
	return order.Created()
}

func playResend(ctx context.Context, s *Stage) (Verdict, error) {
	order := standin.NewOrder(1001)
	for _, hook := range []standin.Webhook{order.Created(), order.Created(), variant(order, 3)} {
		if err := s.deliver(ctx, hook); err != nil {
			return Verdict{}, err
		}
	}
	return s.count(1, order), nil
}

func playOverlap(ctx context.Context, s *Stage) (Verdict, error) {
	order, hooks := standin.NewOrder(1002), make([]standin.Webhook, overlapping)
	for i := range hooks {
		hooks[i] = variant(order, i)
	}
	err := s.deliver(ctx, hooks...)
	return s.count(1, order), err
}

func playNetwork(ctx context.Context, s *Stage) (Verdict, error) {
	before, after := standin.NewOrder(1003), standin.NewOrder(1004)
	s.Warehouse.Refuse()
	err := s.send(ctx, before.Created())
	if err == nil {
		err = sandbox.Await(ctx, "no failed attempt was logged", func() bool { return strings.Contains(s.Log(), `"outcome":"retry"`) })
	}
	if err := errors.Join(err, s.Warehouse.Accept()); err != nil {
		return Verdict{}, err
	}
	s.Warehouse.Follow(firstWriteOf(after, standin.Commit(standin.Reset)))
	err = s.deliver(ctx, after.Created())

	var calls []string
	for _, request := range s.Warehouse.Requests() {
		switch {
		case request.Order != after.Key():
		case request.Writes():
			calls = append(calls, "a write")
		default:
			calls = append(calls, "a lookup")
		}
	}
	settled := len(calls) > 1 // by asking, or by writing under a key
	return s.count(1, before, after).and(settled, "#1003 was retried; #1004 got "+strings.Join(calls, ", then ")), err
}

func firstWriteOf(order standin.Order, fault standin.Fault) standin.Script {
	return func(r standin.Request) standin.Fault {
		if r.Order != order.Key() {
			return nil
		}
		return standin.FirstWrites(fault)(r)
	}
}

func playWrongData(ctx context.Context, s *Stage) (Verdict, error) {
	const reason = "unknown product KEM-99"
	empty, unknown := standin.NewOrder(1005), standin.NewOrder(unstocked)
	empty.Items[0].Quantity, unknown.Items[0].SKU = 0, "KEM-99"
	s.Warehouse.Follow(firstWriteOf(unknown, standin.Reject(http.StatusUnprocessableEntity, reason)))
	if err := s.deliver(ctx, empty.Created(), unknown.Created()); err != nil {
		return Verdict{}, err
	}
	verdict := s.count(0, empty, unknown)
	if !verdict.Passed {
		return verdict, nil
	}
	err := sandbox.Await(ctx, "the owner was not told", func() bool {
		return s.Channel.Heard("dead_letter", empty.Name) && s.Channel.Heard("dead_letter", reason)
	})
	calls := s.Warehouse.Posts("slips", empty.Key()) + s.Warehouse.Posts("slips", unknown.Key())
	return verdict.and(calls == 1, english.Plural(calls, "request", "")+" in all; the owner was told of both, and why"), err
}

func playForgery(ctx context.Context, s *Stage) (Verdict, error) {
	order, forger := standin.NewOrder(1007), standin.Shop{URL: s.Shop.URL, Secret: "another secret"}
	for n := range forgeries {
		receipt, err := forger.Send(ctx, variant(order, n))
		if err != nil || receipt.Status != http.StatusUnauthorized {
			return s.count(0, order).and(false, fmt.Sprint("answered ", receipt.Status)), err
		}
	}
	err := errors.Join(
		sandbox.Await(ctx, "no refusal was logged", func() bool { return strings.Contains(s.Log(), `"status":401`) }),
		sandbox.Await(ctx, "no alert came", func() bool { return len(s.Channel.Notices("signatures")) > 0 }),
		s.deliver(ctx),
	)
	return s.count(0, order).and(true, "each was answered 401, and the owner got an alert"), err
}

func playSilence(ctx context.Context, s *Stage) (Verdict, error) {
	if err := s.AllowSilence(shortSilence); err != nil {
		return Verdict{}, err
	}
	if err := sandbox.Await(ctx, "no alert came", func() bool { return s.Channel.Alerted("silence", "firing") }); err != nil {
		return Verdict{}, err
	}
	order, early := standin.NewOrder(1008), s.Channel.Alerted("silence", "resolved")
	speak := func(n int) error { return s.deliver(ctx, variant(order, n)) }
	if err := sandbox.AwaitAllClear(ctx, s.Channel, shortSilence, speak); err != nil {
		return Verdict{}, err
	}
	return s.count(1, order).and(!early, "the owner got an alert, then the all-clear"), s.AllowSilence(usualSilence)
}
