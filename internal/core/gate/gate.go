// Package gate decides when a destination may be called: holds, the breaker, budgets, pauses, rate
// and concurrency. One record per destination is shared by all writers. Gate's methods are pure:
// package gatestore stores gates, and package limiter applies them to one writer's attempts.
package gate

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The kinds of Reason.
const (
	Paused      = "pause"
	Held        = "hold"
	BreakerOpen = "breaker"
	BudgetSpent = "budget"
)

// A Gate is a destination's shared record, read under its present config.
type Gate struct {
	*pb.Gate
	To *config.Destination
	// Shop is whose view this is. It matters only at a channel, where each shop has its own breaker and pause.
	Shop string
}

// For returns the gate as a shop finds it.
func (g Gate) For(shop string) Gate { return Gate{g.Gate, g.To, shop} }

// IsChannel reports whether all shops share the destination.
func (g Gate) IsChannel() bool { return config.OwnerOf(g.To.ID) == config.ChannelOwner }

// A Reason is one cause for a gate to be shut.
type Reason struct {
	Kind string
	// Until is zero for a pause. For the breaker it is the next probe, and may have passed.
	Since, Until time.Time
	By, Note     string
}

// Shut lists why calls do not flow freely; it is empty for an open gate.
func (g Gate) Shut(now time.Time) []Reason {
	var reasons []Reason
	if pause, paused := g.PauseInForce(); paused {
		reasons = append(reasons, pause)
	}
	if g.Hold != nil && now.Before(g.Hold.Until.AsTime()) {
		reasons = append(reasons, Reason{Kind: Held, Since: g.Hold.Since.AsTime(), Until: g.Hold.Until.AsTime()})
	}
	if g.BreakerIsOpen() {
		open := g.breaker().Open
		reasons = append(reasons, Reason{Kind: BreakerOpen, Since: open.Since.AsTime(), Until: open.Until.AsTime()})
	}
	if g.affordable(now, 0) == 0 {
		reasons = append(reasons, Reason{Kind: BudgetSpent, Since: g.midnight(now, 0), Until: g.midnight(now, 1)})
	}
	return reasons
}

// Blocked reports whether no call at all may go, and the first time that could change by itself.
func (g Gate) Blocked(now time.Time) (blocked bool, until time.Time) {
	for _, reason := range g.Shut(now) {
		if reason.Until.IsZero() {
			return true, time.Time{}
		}
		if reason.Until.After(now) && reason.Until.After(until) {
			blocked, until = true, reason.Until
		}
	}
	return blocked, until
}

// NeedsProbe reports whether one attempt must get through before the rest follow.
func (g Gate) NeedsProbe() bool { return g.Hold != nil || g.BreakerIsOpen() }

// BreakerIsOpen reports whether the breaker lets only probes through.
func (g Gate) BreakerIsOpen() bool { return g.breaker().GetOpen() != nil && !g.To.Breaker.Off }

// ProbeNow ends the breaker's cooldown or a wait for credit, and reports whether there was one. Any other hold
// stays: the destination itself asked for that.
func (g Gate) ProbeNow(now time.Time) bool {
	cooling := g.BreakerIsOpen() && now.Before(g.breaker().Open.Until.AsTime())
	if cooling {
		g.breaker().Open.Until = timestamppb.New(now)
	}
	unpaid := g.NoCredit && now.Before(g.Hold.GetUntil().AsTime())
	if unpaid {
		g.Hold.Until = timestamppb.New(now)
	}
	return cooling || unpaid
}
