package demo

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
)

// patience bounds one failure's play. Only a play that goes wrong reaches it.
const patience = time.Minute

// A Stage is a running Motlan between its stand-ins.
type Stage struct {
	Shop      standin.Shop
	Warehouse *standin.Warehouse
	Channel   *standin.Channel
	JetStream jetstream.JetStream
	// Log returns what the services have logged.
	Log func() string
	// AllowSilence sets the source's `silence`, and reloads.
	AllowSilence func(time.Duration) error
}

// A Failure is something that goes wrong in every shop, sooner or later.
type Failure struct {
	Title string
	// Sent says what the play does.
	Sent string
	play func(context.Context, *Stage) (Verdict, error)
}

// A Verdict is what the stand-ins saw.
type Verdict struct {
	Passed bool
	// Holds is the warehouse's count, in words; Also is whatever else was observed.
	Holds, Also string
}

// Play makes a failure happen, and judges what came of it.
func (s *Stage) Play(ctx context.Context, f Failure) Verdict {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer s.Warehouse.Follow(nil)
	verdict, err := f.play(ctx, s)
	if err != nil {
		return Verdict{Holds: english.Plural(s.Warehouse.Total(), "slip", "") + " in all", Also: err.Error()}
	}
	return verdict
}

// send delivers webhooks all at once. Each must get a 200.
func (s *Stage) send(ctx context.Context, hooks ...standin.Webhook) error {
	var senders errgroup.Group
	for _, hook := range hooks {
		senders.Go(func() error {
			receipt, err := s.Shop.Send(ctx, hook)
			if err == nil && receipt.Status != http.StatusOK {
				return fmt.Errorf("a webhook was answered %d", receipt.Status)
			}
			return err
		})
	}
	return senders.Wait()
}

// deliver sends webhooks, and waits until Motlan has nothing left to do.
func (s *Stage) deliver(ctx context.Context, hooks ...standin.Webhook) error {
	if err := s.send(ctx, hooks...); err != nil {
		return err
	}
	return sandbox.Await(ctx, "the queues did not empty", func() bool { return sandbox.Idle(ctx, s.JetStream) })
}

// count passes if the warehouse holds exactly so many slips for each order.
func (s *Stage) count(want int, orders ...standin.Order) Verdict {
	verdict, counts := Verdict{Passed: true}, make([]string, len(orders))
	for i, order := range orders {
		slips := len(s.Warehouse.Slips("slips", order.Key()))
		verdict.Passed = verdict.Passed && slips == want
		counts[i] = english.Plural(slips, "slip", "") + " for " + order.Name
	}
	verdict.Holds = strings.Join(counts, ", ")
	return verdict
}

func (v Verdict) and(holds bool, observed string) Verdict {
	v.Passed, v.Also = v.Passed && holds, observed
	return v
}
