package gate

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The breaker opens after failuresToOpen failures among the last Window attempts, or after streakToOpen in a row.
const (
	Window         = 20
	failuresToOpen = 10
	streakToOpen   = 5
)

// noJitter is the middle of Backoff's range: a gate is one shared timer, so there is nothing to spread out.
const noJitter = 0.5

// A Result is what one attempt showed about the destination's health.
type Result struct {
	Run        string
	Outcome    pb.Outcome
	RetryAfter time.Duration
	// NoCredit says that a wait is for an account that has run out of credit.
	NoCredit bool
	// Read marks an attempt that wrote nothing by design.
	Read bool

	// Started and Probe are set by the limiter. A probe tests the breaker or the end of a hold.
	Started time.Time
	Probe   bool
}

// Failed reports whether the result counts toward opening the breaker.
func (r Result) Failed() bool {
	return r.Outcome == run.Retry || r.Outcome == run.Unknown || r.Outcome == run.Auth
}

// observe applies a result to the hold and the breaker.
func (g Gate) observe(r Result, now time.Time) {
	switch {
	case r.Outcome == run.Wait:
		if r.Probe {
			g.closeBreaker(now)
		}
		g.hold(r, now)
	case r.Probe && !r.Failed():
		if r.Read && g.BreakerIsOpen() && g.WritesFailing {
			return // reads are often up while writes are down
		}
		g.closeBreaker(now)
		g.Trips = 0
		g.release(r)
	case g.To.Breaker.Off:
		if r.Probe {
			g.release(r)
		}
	case g.Breaker != nil:
		if r.Probe { // anything else started before it opened, and tells nothing new
			g.openBreaker(r, now)
		}
	case !r.Started.Before(g.ClosedAt.AsTime()):
		if g.sample(r); r.Failed() && tripped(g.Samples) {
			g.openBreaker(r, now)
		}
	}
}

func (g Gate) hold(r Result, now time.Time) {
	if g.Hold == nil {
		g.Hold = &pb.Closure{Since: timestamppb.New(now)}
		g.Holds++
	} else if r.Probe {
		g.Holds++
	}
	g.NoCredit = r.NoCredit || g.NoCredit && !r.Probe
	delay := r.RetryAfter
	if delay <= 0 {
		retry := g.To.Retry
		ceiling := min(retry.Max.Duration, g.To.Breaker.MaxCooldown.Duration)
		delay = run.Backoff{First: retry.First.Duration, Factor: retry.Factor, Max: ceiling}.After(g.Holds, noJitter)
	}
	if until := now.Add(min(delay, g.To.MaxWait.Duration)); until.After(g.Hold.Until.AsTime()) {
		g.Hold.Until = timestamppb.New(until)
	}
}

// release lifts the hold that r tested, unless a late result has extended it meanwhile.
func (g Gate) release(r Result) {
	if !g.Hold.GetUntil().AsTime().After(r.Started) {
		g.Hold, g.Holds, g.NoCredit = nil, 0, false
	}
}

func (g Gate) openBreaker(r Result, now time.Time) {
	if g.Breaker == nil {
		g.Breaker = &pb.Closure{Since: timestamppb.New(now)}
	}
	g.Trips++
	cooldown := run.Backoff{First: g.To.Breaker.Cooldown.Duration, Factor: 2, Max: g.To.Breaker.MaxCooldown.Duration}
	g.Breaker.Until = timestamppb.New(now.Add(cooldown.After(g.Trips, noJitter)))
	g.Samples, g.WritesFailing = nil, !r.Read
}

func (g Gate) closeBreaker(now time.Time) {
	if g.Breaker != nil {
		g.Breaker, g.Samples, g.WritesFailing, g.ClosedAt = nil, nil, false, timestamppb.New(now)
	}
}

// sample keeps attempts in the order they Started: timeouts end together, and would look like a streak.
func (g Gate) sample(r Result) {
	sample := &pb.Sample{Started: timestamppb.New(r.Started)}
	if r.Failed() {
		sample.Failed = r.Run
	}
	samples := append(g.Samples, sample) //nolint:gocritic // stored back below
	slices.SortStableFunc(samples, func(a, b *pb.Sample) int { return a.Started.AsTime().Compare(b.Started.AsTime()) })
	g.Samples = samples[max(len(samples)-Window, 0):]
}

func tripped(samples []*pb.Sample) bool {
	var all, streak []string
	for _, sample := range samples {
		if sample.Failed == "" {
			streak = nil
			continue
		}
		all, streak = append(all, sample.Failed), append(streak, sample.Failed)
		if len(streak) >= streakToOpen && several(streak) {
			return true
		}
	}
	return len(all) >= failuresToOpen && several(all)
}

// several reports whether more than one run failed. One alone may just be a bad order.
func several(runs []string) bool {
	return slices.ContainsFunc(runs, func(id string) bool { return id != runs[0] })
}
