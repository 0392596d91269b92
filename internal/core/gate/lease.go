package gate

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// renewEvery is how often a busy writer reports and renews. A synced write per call would cost
	// most of the throughput.
	renewEvery = time.Second
	// leaseSlack is how long after a renewal calls may still start. The lease lasts a timeout
	// longer, so a crashed writer's calls have ended before another gets its slots.
	leaseSlack = 3 * renewEvery
	// modelLease stands in for a model's timeout of minutes, which would stall every order after a crash.
	// A call to a model writes nothing, so one that outlives its lease does no harm.
	modelLease = 10 * time.Second
	// rateHorizon is how much of a destination's time one writer may lease at once.
	rateHorizon = 200 * time.Millisecond
)

// A claim is a writer's report and request.
type claim struct {
	writer string
	// leaving gives the lease up; yielding moves it to the back if another writer has no slot.
	leaving, yielding bool
	inFlight          int
	// probing says that its probe is out; wantsProbe that an attempt waits to become one.
	probing, wantsProbe bool
	// holds is how many granted calls it has not made yet; wants is how many more it asks for.
	holds, wants int
	// notBefore leaves time for this claim to be stored before the first granted call is due.
	notBefore time.Time

	calls   int
	money   float64
	results []Result
}

// A grant is what a claim obtained.
type grant struct {
	// share is how many attempts may be in flight from now on; the lease covers more while they drain.
	share   int
	until   time.Time
	probing bool
	// calls holds a time for each further call: its turn under `rate`, else zero.
	calls []time.Time
}

// renew applies a claim.
func (g Gate) renew(c claim, now time.Time) grant {
	g.spend(c.calls, c.money, now)
	for _, result := range c.results {
		g.observe(result, now)
	}
	g.Leases = slices.DeleteFunc(g.Leases, func(l *pb.Lease) bool {
		expired := l.Writer != c.writer && !now.Before(l.Until.AsTime())
		if expired {
			g.spend(int(l.Calls), 0, now) // nobody can say that they were not made
		}
		return expired || l.Writer == c.writer && c.leaving
	})
	if c.leaving {
		return grant{}
	}
	lease, place := g.enrol(c)
	free, reserved, othersProbe := g.To.Concurrency, c.holds, false
	for _, other := range g.Leases {
		if other != lease {
			free, reserved, othersProbe = free-int(other.Slots), reserved+int(other.Calls), othersProbe || other.Probing
		}
	}
	share := g.To.Concurrency / len(g.Leases)
	if place < g.To.Concurrency%len(g.Leases) {
		share++
	}
	barred, _ := g.barred(now)
	got := grant{share: max(min(share, free), 0), until: now.Add(g.longestCall() + leaseSlack)}
	got.probing = c.probing || c.wantsProbe && g.doubtful() && !barred && !othersProbe && got.share > 0
	if !barred {
		// Half of what is left at most, so that the budget's last calls are not stranded with an idle writer.
		got.calls = g.schedule(min(c.wants, (g.affordable(now, reserved)+1)/2), c.notBefore)
	}
	lease.Until, lease.Probing = timestamppb.New(got.until), got.probing
	lease.Slots, lease.Calls = uint32(max(got.share, c.inFlight)), 0
	if g.budgeted() {
		lease.Calls = uint32(c.holds + len(got.calls))
	}
	return got
}

// enrol returns the writer's lease and its place in the order of service.
func (g Gate) enrol(c claim) (*pb.Lease, int) {
	lease := &pb.Lease{Writer: c.writer}
	if place := slices.IndexFunc(g.Leases, func(l *pb.Lease) bool { return l.Writer == c.writer }); place >= 0 {
		lease = g.Leases[place]
		starving := slices.ContainsFunc(g.Leases, func(l *pb.Lease) bool { return l.Slots == 0 })
		if !c.yielding || !starving || lease.Slots == 0 {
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
	if farthest := notBefore.Add(time.Duration(len(g.Leases)+1) * (interval + 2*rateHorizon)); next.After(farthest) {
		next = farthest
	}
	turns := make([]time.Time, min(n, max(int(rateHorizon/interval), 1)))
	for i := range turns {
		turns[i], next = next, next.Add(interval)
	}
	g.NextCall = timestamppb.New(next)
	return turns
}

// longestCall is how long a call may keep its slot once its writer has stopped renewing the lease.
func (g Gate) longestCall() time.Duration {
	if g.To.Type == "ai" {
		return min(g.To.Timeout.Duration, modelLease)
	}
	return g.To.Timeout.Duration
}

// metered reports whether each call needs a grant.
func (g Gate) metered() bool { return g.budgeted() || g.To.Rate.Interval() > 0 }

func (g Gate) leaseOf(writer string) *pb.Lease {
	if i := slices.IndexFunc(g.Leases, func(l *pb.Lease) bool { return l.Writer == writer }); i >= 0 {
		return g.Leases[i]
	}
	return nil
}

// prober returns the live lease under which the gate is being tested, or nil.
func (g Gate) prober(now time.Time) *pb.Lease {
	for _, lease := range g.Leases {
		if lease.Probing && now.Before(lease.Until.AsTime()) {
			return lease
		}
	}
	return nil
}
