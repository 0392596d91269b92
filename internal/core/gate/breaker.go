package gate

import (
	"cmp"
	"maps"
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

	// Shop, Started and Probe are set by the limiter. A probe tests the breaker or the end of a hold.
	Shop    string
	Started time.Time
	Probe   bool
}

// Failed reports whether the result counts toward opening the breaker.
func (r Result) Failed() bool {
	return r.Outcome == run.Retry || r.Outcome == run.Unknown || r.Outcome == run.Auth
}

// breakerKey is where Breakers has the breaker of g's shop.
func (g Gate) breakerKey() string {
	if g.IsChannel() {
		return g.Shop
	}
	return ""
}

// breaker may be nil. An older format's open breaker stays open, but not at a channel, where it was no one shop's.
func (g Gate) breaker() *pb.Breaker {
	if g.Breaker != nil && !g.IsChannel() {
		return &pb.Breaker{Open: g.Breaker, Trips: g.Trips, WritesFailing: g.WritesFailing}
	}
	return g.Breakers[g.breakerKey()]
}

// editBreaker returns the breaker as a part of the record.
func (g Gate) editBreaker() *pb.Breaker {
	b := cmp.Or(g.breaker(), new(pb.Breaker))
	if g.Breakers == nil {
		g.Breakers = map[string]*pb.Breaker{}
	}
	g.Breakers[g.breakerKey()], g.Breaker, g.Trips, g.WritesFailing = b, nil, 0, false
	return b
}

// anyNeedsProbe is NeedsProbe for any shop.
func (g Gate) anyNeedsProbe() bool {
	for shop := range g.Breakers {
		if g.For(shop).NeedsProbe() {
			return true
		}
	}
	return g.NeedsProbe()
}

// forgetHealthyShops keeps a channel's record small. A success matters only while an attempt that started
// before it may still fail.
func (g Gate) forgetHealthyShops(now time.Time) {
	recent := func(at *timestamppb.Timestamp) bool { return now.Sub(at.AsTime()) < 2*g.To.Timeout.Duration+leaseSlack }
	matters := func(s *pb.Sample) bool { return s.Failed != "" || recent(s.Started) }
	maps.DeleteFunc(g.Breakers, func(_ string, b *pb.Breaker) bool {
		return g.IsChannel() && b.Open == nil && !recent(b.ClosedAt) && !slices.ContainsFunc(b.Samples, matters)
	})
}

// observe applies a result to the hold, and to the breaker of its shop.
func (g Gate) observe(r Result, now time.Time) {
	g = g.For(r.Shop)
	switch b := g.editBreaker(); {
	case r.Outcome == run.Wait:
		if r.Probe {
			closeBreaker(b, now)
		}
		g.hold(r, now)
	case r.Probe && !r.Failed():
		if r.Read && g.BreakerIsOpen() && b.WritesFailing {
			return // reads are often up while writes are down
		}
		closeBreaker(b, now)
		b.Trips = 0
		g.release(r)
	case g.To.Breaker.Off:
		if r.Probe {
			g.release(r)
		}
	case b.Open != nil:
		if r.Probe { // anything else started before it opened, and tells nothing new
			g.openBreaker(b, r, now)
		}
	case !r.Started.Before(b.ClosedAt.AsTime()):
		if sample(b, r); r.Failed() && tripped(b.Samples) {
			g.openBreaker(b, r, now)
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

func (g Gate) openBreaker(b *pb.Breaker, r Result, now time.Time) {
	if b.Open == nil {
		b.Open = &pb.Closure{Since: timestamppb.New(now)}
	}
	b.Trips++
	cooldown := run.Backoff{First: g.To.Breaker.Cooldown.Duration, Factor: 2, Max: g.To.Breaker.MaxCooldown.Duration}
	b.Open.Until = timestamppb.New(now.Add(cooldown.After(b.Trips, noJitter)))
	b.Samples, b.WritesFailing = nil, !r.Read
}

func closeBreaker(b *pb.Breaker, now time.Time) {
	if b.Open != nil {
		b.Open, b.Samples, b.WritesFailing, b.ClosedAt = nil, nil, false, timestamppb.New(now)
	}
}

// sample keeps attempts in the order they Started: timeouts end together, and would look like a streak.
func sample(b *pb.Breaker, r Result) {
	s := &pb.Sample{Started: timestamppb.New(r.Started)}
	if r.Failed() {
		s.Failed = r.Run
	}
	b.Samples = append(b.Samples, s)
	slices.SortStableFunc(b.Samples, func(x, y *pb.Sample) int { return x.Started.AsTime().Compare(y.Started.AsTime()) })
	b.Samples = b.Samples[max(len(b.Samples)-Window, 0):]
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
