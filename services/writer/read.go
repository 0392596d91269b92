package writer

import (
	"context"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/retry"
)

// readGrace is how long a stopping writer waits for a read. A model may take minutes, during which a
// restart would take no webhooks, and a read can be made again.
const readGrace = 10 * time.Second

// ask makes a call that changes nothing, and so needs no claim.
func (a *attempt) ask(ctx context.Context, request *destination.Request) (run.Reply, error) {
	for {
		if reply, err := a.askOnce(ctx, request); err != nil || !reply.Again {
			return reply, err
		}
	}
}

func (a *attempt) askOnce(ctx context.Context, request *destination.Request) (run.Reply, error) {
	if err := a.permit.Call(ctx); err != nil {
		return run.Reply{}, err
	}
	calling, cancel := context.WithTimeout(context.WithoutCancel(ctx), a.policy.Timeout)
	defer cancel()
	if a.policy.Timeout > readGrace {
		defer context.AfterFunc(ctx, func() {
			retry.Sleep(calling, readGrace)
			cancel()
		})()
	}
	reply := a.send(calling, request)
	if reply.Outcome != run.OK && errors.Is(calling.Err(), context.Canceled) {
		return run.Reply{}, context.Canceled
	}
	return reply, nil
}
