package classifier

import (
	"context"
	"runtime/debug"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	// trustedDeliveries may have any innocent cause. After them an event is on trial.
	trustedDeliveries = patientDeliveries + 1
	maxTrials         = 3
)

// plan reads an event. One that keeps coming back may be killing the process, or may only have been
// in hand beside the killer; so it is read alone, between two notes that tell which.
func (c *classifier) plan(ctx context.Context, route intake.Route, delivery int) (plan intake.Plan, err error) {
	onTrial, cores := delivery > trustedDeliveries, int64(1)
	if onTrial {
		cores = coreCount
	}
	if err := c.cores.Acquire(ctx, cores); err != nil {
		return plan, err
	}
	defer c.cores.Release(cores)
	if !onTrial {
		return c.safely(route), nil
	}
	unclosed, err := c.Bus.OpenTrial(ctx, route.Event)
	if err != nil {
		return plan, err
	}
	if unclosed >= maxTrials {
		return route.Refuse(run.ClassExhausted, phrase.New("run.classifier_stopped", "Times", maxTrials)), nil
	}
	plan = c.safely(route)
	_ = c.Bus.CloseTrials(ctx, route.Event) // a note that is left expires
	return plan, nil
}

func (c *classifier) safely(route intake.Route) (plan intake.Plan) {
	defer func() {
		if recover() != nil { // its value may quote the record
			c.Log.Error().Str("event", route.Event.ID).Bytes("stack", debug.Stack()).Msg("panic while reading an event")
			plan = route.Refuse(run.ClassConfig, phrase.New("run.classifier_failed"))
		}
	}()
	return route.Plan()
}
