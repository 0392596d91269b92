package rig

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
)

const senders = 8

// Shop returns the sender for a shop's source `web` on this process.
func (p *Process) Shop(slug string) standin.Shop { return shopAt(p.Hooks, slug) }

// Shop returns the sender for a shop's source `web` on the newest receiver.
func (s *Site) Shop(slug string) standin.Shop {
	return shopAt(s.address("receiver", func(p *Process) string { return p.Hooks }), slug)
}

func shopAt(address, slug string) standin.Shop {
	if address == "" {
		return standin.Shop{} // no receiver is up, so Send fails before it connects
	}
	return standin.Shop{URL: "http://" + address + "/hooks/" + slug + "/web", Secret: Secret}
}

// Deliver sends a webhook as a platform does: again and again, until it gets a 200. Any goroutine may call it.
func (s *Site) Deliver(slug string, hook standin.Webhook) (receipt standin.Receipt, err error) {
	ctx, cancel := context.WithTimeout(s.tb.Context(), s.Timeout)
	defer cancel()
	answered := sandbox.Until(ctx, func() bool {
		receipt, err = s.Shop(slug).Send(ctx, hook)
		return err == nil && receipt.Status != http.StatusServiceUnavailable
	})
	if !answered || receipt.Status != http.StatusOK {
		return receipt, fmt.Errorf("the webhook was not accepted: status %d, error %v", receipt.Status, fmt.Sprint(err))
	}
	return receipt, nil
}

// Send delivers a webhook to hoa-my.
func (s *Site) Send(hook standin.Webhook) standin.Receipt {
	s.tb.Helper()
	receipt, err := s.Deliver("hoa-my", hook)
	require.NoError(s.tb, err)
	return receipt
}

// SendOrders delivers the orders with ids from first to last, several at a time.
func (s *Site) SendOrders(slug string, first, last int) {
	s.tb.Helper()
	group, failed := errgroup.WithContext(s.tb.Context())
	group.SetLimit(senders)
	for id := first; id <= last && failed.Err() == nil; id++ {
		group.Go(func() error {
			_, err := s.Deliver(slug, standin.NewOrder(int64(id)).Created())
			return err
		})
	}
	require.NoError(s.tb, group.Wait())
}

// WrongCounts lists the orders from first to last that have no slip, and those that have several.
func WrongCounts(w *standin.Warehouse, first, last int) (lost, duplicated []int) {
	for id := first; id <= last; id++ {
		switch slips := w.Slips("slips", strconv.Itoa(id)); {
		case len(slips) == 0:
			lost = append(lost, id)
		case len(slips) > 1:
			duplicated = append(duplicated, id)
		}
	}
	return lost, duplicated
}

// RequireOnce waits until the site is idle, and requires one slip for each order from first to last.
func (s *Site) RequireOnce(first, last int) {
	s.tb.Helper()
	s.AwaitIdle()
	lost, duplicated := WrongCounts(s.Warehouse, first, last)
	require.Empty(s.tb, lost, "orders with no slip")
	require.Empty(s.tb, duplicated, "orders with several slips")
}

// Cancelled is the webhook that cancels an order.
func Cancelled(order standin.Order) standin.Webhook {
	order.CancelledAt = "2026-01-05T03:00:00Z"
	return order.Webhook("orders/cancelled")
}
