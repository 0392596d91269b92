package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/motlan/motlan/internal/cli/play"
	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
)

// withOrder is the demo's play.Target.WithOrder. All orders go through one installation, each under the next number.
func (w *World) withOrder(ctx context.Context, c play.Conditions, use func(context.Context, play.Order) error) (err error) {
	order, trouble := w.newOrder(), c.Troubles[0]
	send := func(ctx context.Context, n int) error { return post(ctx, w.Sender, variant(order, n), http.StatusOK) }
	defer w.Warehouse.Follow(nil)
	switch {
	case trouble == standin.BrieflyDown:
		send = func(ctx context.Context, _ int) error { return w.sendWhileDown(ctx, order) }
	case trouble == standin.LosesReply:
		w.Warehouse.Follow(firstWriteOf(order, standin.Commit(standin.Reset)))
	case trouble == standin.RefusesData:
		// First comes an order that the flow's own rule stops, and then the one that the warehouse refuses.
		order.Items[0].Quantity = 0
		err = post(ctx, w.Sender, order.Created(), http.StatusOK)
		order = w.newOrder()
		order.Items[0].SKU = "KEM-99"
		w.Warehouse.Follow(firstWriteOf(order, standin.Reject(http.StatusUnprocessableEntity, refusal)))
	case c.Silence > 0:
		err = w.AllowSilence(c.Silence)
		defer func() { err = errors.Join(err, w.AllowSilence(usualSilence)) }()
	}
	if err != nil {
		return err
	}
	forger := standin.Shop{URL: w.Sender.URL, Secret: "another secret"}
	err = use(ctx, play.Order{
		Services: w.Services, Key: order.Key(), Refusal: refusal, Send: send,
		Forge: func(ctx context.Context, n int) error {
			return post(ctx, forger, variant(order, n), http.StatusUnauthorized)
		},
		Tally: func(int) standin.Tally { return w.tally(order) },
	})
	return cmp.Or(err, w.AwaitIdle(ctx))
}

func (w *World) newOrder() standin.Order {
	w.orders = append(w.orders, standin.NewOrder(firstOrder+int64(len(w.orders))))
	return w.orders[len(w.orders)-1]
}

func variant(order standin.Order, n int) standin.Webhook {
	if n > 0 {
		order.Note = fmt.Sprint("delivery ", n)
	}
	return order.Created()
}

func post(ctx context.Context, from standin.Shop, hook standin.Webhook, wantStatus int) error {
	receipt, err := from.Send(ctx, hook)
	if err == nil && receipt.Status != wantStatus {
		return fmt.Errorf("a webhook was answered %d", receipt.Status)
	}
	return err
}

// sendWhileDown has the warehouse refuse connections until an attempt has failed.
func (w *World) sendWhileDown(ctx context.Context, order standin.Order) error {
	w.Warehouse.Refuse()
	err := post(ctx, w.Sender, order.Created(), http.StatusOK)
	if err == nil {
		err = sandbox.Await(ctx, "no failed attempt was logged", func() bool { return strings.Contains(w.Log(), `"outcome":"retry"`) })
	}
	return errors.Join(err, w.Warehouse.Accept())
}

func firstWriteOf(order standin.Order, fault standin.Fault) standin.Script {
	return func(r standin.Request) standin.Fault {
		if r.Order != order.Key() {
			return nil
		}
		return standin.FirstWrites(fault)(r)
	}
}

func (w *World) tally(order standin.Order) standin.Tally {
	tally := standin.Tally{Writes: len(w.Warehouse.Slips("slips", order.Key()))}
	for _, request := range w.Warehouse.Requests() {
		switch {
		case request.Order != order.Key():
		case request.Writes():
			tally.Calls++
		case tally.Writes > 0:
			tally.Found++
		}
	}
	return tally
}
