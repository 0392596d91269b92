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
	normalDeliveries = maxUpdateDelays + 1
	maxCrashes       = 3
)

// plan reads an event. An event that is delivered many times may be crashing the process, or may only have been
// in progress when another event did. So it is read alone, and a mark in TRIALS is stored before and removed after.
// The marks that remain count the crashes that this event caused.
func (c *classifier) plan(ctx context.Context, route intake.Route, delivery int) (plan intake.Plan, err error) {
	isolated, cores := delivery > normalDeliveries, int64(1)
	if isolated {
		cores = coreCount
	}
	if err := c.cores.Acquire(ctx, cores); err != nil {
		return plan, err
	}
	defer c.cores.Release(cores)
	if !isolated {
		return c.planOrRecover(route), nil
	}
	crashes, err := c.Bus.OpenTrial(ctx, route.Event)
	if err != nil {
		return plan, err
	}
	if crashes >= maxCrashes {
		return route.Refuse(run.ClassExhausted, phrase.New("run.classifier_stopped", "Times", maxCrashes)), nil
	}
	plan = c.planOrRecover(route)
	_ = c.Bus.CloseTrials(ctx, route.Event) // a mark that is left expires
	return plan, nil
}

func (c *classifier) planOrRecover(route intake.Route) (plan intake.Plan) {
	defer func() {
		if recover() != nil { // its value may quote the record
			c.Log.Error().Str("event", route.Event.ID).Bytes("stack", debug.Stack()).Msg("panic while reading an event")
			plan = route.Refuse(run.ClassConfig, phrase.New("run.classifier_failed"))
		}
	}()
	return route.Plan()
}
