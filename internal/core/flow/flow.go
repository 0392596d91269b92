// Package flow applies a flow's config to users' records. It does no I/O.
package flow

import (
	"context"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Flow is a flow as one shop uses it, under one reading of the config.
type Flow struct {
	*config.Flow
	Shop   *config.Shop
	Config *config.Config
	// Context, if set, is the expr.Scope's: once it has ended, all that the Flow has evaluated must be dropped.
	Context context.Context
}

// Of finds the flow that a run belongs to. It may have been removed.
func Of(c *config.Config, r *pb.Run) (Flow, bool) { return Find(c, r.Shop, r.Flow) }

// PlanOf is nil for a run whose flow is gone.
func PlanOf(c *config.Config, r *pb.Run) run.Plan {
	if f, known := Of(c, r); known {
		return f.Plan()
	}
	return nil
}

// Find finds a flow by its shop's stored name and its own.
func Find(c *config.Config, shopID, flowID string) (Flow, bool) {
	shop := c.ShopByID(shopID)
	if shop == nil {
		return Flow{}, false
	}
	f := Flow{Flow: c.FlowByID(shop, flowID), Shop: shop, Config: c}
	return f, f.Flow != nil
}

// Listening lists the shop's flows that take their events from source, or wait for its records.
func Listening(c *config.Config, shop *config.Shop, source string) []Flow {
	var flows []Flow
	for _, f := range c.FlowsOf(shop) {
		if f.On.Source == source || slices.ContainsFunc(f.Steps, func(s *config.Step) bool { return waitsOn(s, source) }) {
			flows = append(flows, Flow{Flow: f, Shop: shop, Config: c})
		}
	}
	return flows
}

// Takes reports whether events of this type start or inform the flow's runs.
func (f Flow) Takes(eventType string) bool {
	return f.startsOn(eventType) || config.HasEvent(f.On.Updates, eventType)
}

func (f Flow) startsOn(eventType string) bool {
	if len(f.On.Events) > 0 {
		return config.HasEvent(f.On.Events, eventType)
	}
	return !config.HasEvent(f.On.Updates, eventType) && !f.isTest(eventType)
}

// isTest reports whether an event is from the platform's test button. Its order is made up, so "every event" omits it.
func (f Flow) isTest(eventType string) bool {
	return strings.EqualFold(eventType, config.TestEvent) && f.Source().Descriptor.HasTestButton
}

// To returns the destination that a step calls, or nil for a wait or an approval.
func (f Flow) To(step *config.Step) *config.Destination { return f.Config.Destination(f.Shop, step.To) }

// Owner is who answers for a dead run: whoever took it, else the shop's owner.
func Owner(c *config.Config, shopID, assignee string) string {
	if shop := c.ShopByID(shopID); assignee == "" && shop != nil {
		return shop.Owner
	}
	return assignee
}

// ShopName is the present name of a shop. Like a flow or a step, one that has left the config keeps its stored name.
func ShopName(c *config.Config, id string) string {
	if shop := c.ShopByID(id); shop != nil {
		return shop.Slug
	}
	return id
}

// Name is the present name of a flow.
func Name(c *config.Config, shopID, id string) string {
	if f, ok := Find(c, shopID, id); ok {
		return f.Name
	}
	return id
}

// StepName is the present name of a step.
func StepName(c *config.Config, shopID, flowID, id string) string {
	if f, ok := Find(c, shopID, flowID); ok && f.StepByID(id) != nil {
		return f.StepByID(id).Name
	}
	return id
}
