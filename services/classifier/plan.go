package classifier

import (
	"context"
	"runtime/debug"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	// normalDeliveries can have ordinary causes. After that many, an event may be crashing the process.
	normalDeliveries = 3
	maxCrashes       = 3
)

// plan reads an event. One that is delivered many times may be crashing the process, or may only have been in hand
// when it stopped. So a mark in TRIALS is stored before it is read, and removed after. An event with a mark left is
// read alone from then on, so that only its first mark can be for another event's crash.
func (c *classifier) plan(ctx context.Context, route intake.Route, delivery int) (plan intake.Plan, err error) {
	suspect, crashes := delivery > normalDeliveries, 0
	if suspect {
		if crashes, err = c.Bus.UnclosedTrials(ctx, route.Event); err != nil {
			return plan, err
		}
	}
	switch {
	case crashes >= maxCrashes:
		return route.Refuse(run.ClassExhausted, phrase.New("run.classifier_stopped", "Times", maxCrashes)), nil
	case crashes > 0:
		c.alone.Lock()
		defer c.alone.Unlock()
	default:
		c.alone.RLock()
		defer c.alone.RUnlock()
	}
	if suspect {
		// A stop is no crash. A mark that cannot be removed expires.
		defer func() { _ = c.Bus.CloseTrials(context.WithoutCancel(ctx), route.Event) }()
		if err := c.Bus.OpenTrial(ctx, route.Event); err != nil {
			return plan, err
		}
	}
	return c.planOrRecover(ctx, route)
}

func (c *classifier) planOrRecover(ctx context.Context, route intake.Route) (plan intake.Plan, err error) {
	defer func() {
		if recover() != nil { // its value may quote the record
			c.Log.Error().Str("event", route.Event.ID).Bytes("stack", debug.Stack()).Msg("panic while reading an event")
			plan = route.Refuse(run.ClassConfig, phrase.New("run.classifier_failed"))
		}
	}()
	return route.PlanUntil(ctx)
}
