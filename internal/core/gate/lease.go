package gate

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// RenewEvery is how often a busy writer reports and renews. A synced write per call would cost
	// most of the throughput.
	RenewEvery = time.Second
	// leaseSlack is how long after a renewal calls may still start. The lease lasts a timeout
	// longer, so a crashed writer's calls have ended before another gets its slots.
	leaseSlack = 3 * RenewEvery
	// modelLease replaces a model's timeout of minutes, which would stall every order after a crash.
	// A call to a model writes nothing, so one that outlives its lease does no harm.
	modelLease = 10 * time.Second
	// RateHorizon is how much of a destination's time one writer may lease at once.
	RateHorizon = 200 * time.Millisecond
)

// A Renewal is what a writer reports, and what it asks for, when it renews its lease.
type Renewal struct {
	Writer string
	// Leaving gives the lease up. Yielding moves the lease to the back if another writer has no slot.
	Leaving, Yielding bool
	InFlight          int
	// Probing says that the writer's probe is in flight, and WantsProbe that an attempt waits to become one.
	Probing, WantsProbe bool
	// Holds is how many granted calls the writer has not made yet, and Wants is how many more it asks for.
	Holds, Wants int
	// NotBefore leaves time to store this renewal before the first granted call is due.
	NotBefore time.Time

	Usage
}

// Usage is what a writer has done at a destination since its last renewal.
type Usage struct {
	Calls   int
	Money   float64
	Results []Result
}

// A Grant is what a Renewal obtained.
type Grant struct {
	// Share is how many attempts may be in flight from now on. The lease also covers extra ones until they end.
	Share   int
	Until   time.Time
	Probing bool
	// Calls holds a time for each further call: its turn under `rate`, else zero.
	Calls []time.Time
}

// Renew applies a renewal to the gate.
func (g Gate) Renew(r Renewal, now time.Time) Grant {
	g.spend(r.Calls, r.Money, now)
	for _, result := range r.Results {
		g.observe(result, now)
	}
	g.forgetHealthyShops(now)
	g.Leases = slices.DeleteFunc(g.Leases, func(l *pb.Lease) bool {
		expired := l.Writer != r.Writer && !now.Before(l.Until.AsTime())
		if expired {
			g.spend(int(l.Calls), 0, now) // nobody can say that they were not made
		}
		return expired || l.Writer == r.Writer && r.Leaving
	})
	if r.Leaving {
		return Grant{}
	}
	lease, place := g.enroll(r)
	free, reserved, othersProbe := g.To.Concurrency, r.Holds, false
	for _, other := range g.Leases {
		if other != lease {
			free, reserved, othersProbe = free-int(other.Slots), reserved+int(other.Calls), othersProbe || other.Probing
		}
	}
	share := g.To.Concurrency / len(g.Leases)
	if place < g.To.Concurrency%len(g.Leases) {
		share++
	}
	blocked, _ := g.Blocked(now)
	got := Grant{Share: max(min(share, free), 0), Until: now.Add(g.LongestCall() + leaseSlack)}
	got.Probing = r.Probing || r.WantsProbe && g.anyNeedsProbe() && !blocked && !othersProbe && got.Share > 0
	if !blocked {
		// Half of what is left at most, so that the budget's last calls are not left with an idle writer.
		got.Calls = g.schedule(min(r.Wants, (g.affordable(now, reserved)+1)/2), r.NotBefore)
	}
	lease.Until, lease.Probing = timestamppb.New(got.Until), got.Probing
	lease.Slots, lease.Calls = uint32(max(got.Share, r.InFlight)), 0
	if g.budgeted() {
		lease.Calls = uint32(r.Holds + len(got.Calls))
	}
	return got
}

// enroll returns the writer's lease and its place in the order of service.
func (g Gate) enroll(r Renewal) (*pb.Lease, int) {
	lease := &pb.Lease{Writer: r.Writer}
	if place := slices.IndexFunc(g.Leases, func(l *pb.Lease) bool { return l.Writer == r.Writer }); place >= 0 {
		lease = g.Leases[place]
		starving := slices.ContainsFunc(g.Leases, func(l *pb.Lease) bool { return l.Slots == 0 })
		if !r.Yielding || !starving || lease.Slots == 0 {
			return lease, place
		}
		g.Leases = slices.Delete(g.Leases, place, place+1)
	}
	g.Leases = append(g.Leases, lease)
	return lease, len(g.Leases) - 1
}

// schedule gives up to n calls their turns. Turns that nobody took are gone, so a backlog drains
// at the rate and never in a burst.
func (g Gate) schedule(n int, notBefore time.Time) []time.Time {
	interval := g.To.Rate.Interval()
	if interval == 0 || n == 0 {
		return make([]time.Time, n)
	}
	next := g.NextCall.AsTime()
	if next.Before(notBefore) {
		next = notBefore
	}
	// No writer can have leased this far ahead, unless under a slower rate before a reload.
	if farthest := notBefore.Add(time.Duration(len(g.Leases)+1) * (interval + 2*RateHorizon)); next.After(farthest) {
		next = farthest
	}
	turns := make([]time.Time, min(n, max(int(RateHorizon/interval), 1)))
	for i := range turns {
		turns[i], next = next, next.Add(interval)
	}
	g.NextCall = timestamppb.New(next)
	return turns
}

// LongestCall is how long a call may keep its slot once its writer has stopped renewing the lease.
func (g Gate) LongestCall() time.Duration {
	if g.To.Driver.Spec().IsModel {
		return min(g.To.Timeout.Duration, modelLease)
	}
	return g.To.Timeout.Duration
}

// Metered reports whether each call needs a grant.
func (g Gate) Metered() bool { return g.budgeted() || g.To.Rate.Interval() > 0 }

// LeaseOf returns a writer's lease, or nil.
func (g Gate) LeaseOf(writer string) *pb.Lease {
	if i := slices.IndexFunc(g.Leases, func(l *pb.Lease) bool { return l.Writer == writer }); i >= 0 {
		return g.Leases[i]
	}
	return nil
}

// ProbingLease returns the live lease under which the gate is being tested, or nil.
func (g Gate) ProbingLease(now time.Time) *pb.Lease {
	for _, lease := range g.Leases {
		if lease.Probing && now.Before(lease.Until.AsTime()) {
			return lease
		}
	}
	return nil
}
