package bench

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// A fault is what the warehouse does to an order's first write.
type fault uint8

const (
	none        fault = iota
	unavailable       // 503, and nothing is written
	refused           // 400 at every attempt, and nothing is written
	hang              // written, and never answered
	reset             // written, and the connection is reset
)

// faultShares add up to 8% of the orders.
var faultShares = [...]float64{unavailable: 0.04, refused: 0.024, hang: 0.012, reset: 0.004}

// An entry is all that is known of one order. It holds no pointer, so a million cost the collector nothing.
type entry struct {
	fault            fault
	resent, accepted bool
	attempts, slips  int32
	sent, written    time.Duration // since the books were opened
}

func (e entry) owed() bool { return e.accepted && e.fault != refused && e.slips == 0 }

// plan deals out a load's resends and faults in exact shares, to the same orders each time.
func plan(l load) []entry {
	entries, random := make([]entry, l.orders), rand.New(rand.NewPCG(1, 0))
	count := func(share float64) int { return int(math.Round(share * float64(l.orders))) }
	for _, i := range random.Perm(l.orders)[:count(l.resends)] {
		entries[i].resent = true
	}
	if l.faults {
		spared := random.Perm(l.orders)
		for f, share := range faultShares {
			for _, i := range spared[:count(share)] {
				entries[i].fault = fault(f)
			}
			spared = spared[count(share):]
		}
	}
	return entries
}

// The books are kept by the shop and the warehouse together, so that no figure rests on what a contender believes.
type books struct {
	opened time.Time

	mu        sync.Mutex
	entries   []entry
	lastWrite time.Time
	strays    int // writes for no known order
}

// A span is the orders from first up to, but without, end.
type span struct{ first, end int }

func (b *books) add(entries []entry) span {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.entries = append(b.entries, entries...)
	return span{len(b.entries) - len(entries), len(b.entries)}
}

func (b *books) all() span {
	b.mu.Lock()
	defer b.mu.Unlock()
	return span{0, len(b.entries)}
}

// accept notes a 200 for a webhook that was first sent at this time.
func (b *books) accept(number int, sent time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e, at := &b.entries[number], sent.Sub(b.opened); !e.accepted || at < e.sent {
		e.accepted, e.sent = true, at
	}
}

// write notes one attempt at an order's slip, and returns its fate.
func (b *books) write(number int) fault {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lastWrite = time.Now()
	if number < 0 || number >= len(b.entries) {
		b.strays++
		return refused
	}
	e := &b.entries[number]
	fate := e.fault
	if e.attempts++; e.attempts > 1 && fate != refused {
		fate = none
	}
	if fate != unavailable && fate != refused {
		if e.slips++; e.slips == 1 {
			e.written = b.lastWrite.Sub(b.opened)
		}
	}
	return fate
}

func (b *books) slips(number int) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if number < 0 || number >= len(b.entries) {
		return 0
	}
	return int(b.entries[number].slips)
}

// owes reports whether an accepted order still lacks its slip.
func (b *books) owes(s span) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.entries[s.first:s.end], entry.owed)
}

func (b *books) silence() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Since(b.lastWrite)
}

// A tally is the verdict on a span of orders.
type tally struct {
	accepted, written int
	lost              int // accepted, not refused by the warehouse, and with no slip
	duplicated        int // slips beyond an order's first, and writes for no order
	perSecond         float64
	slipP99           time.Duration
}

func (b *books) tally(s span) tally {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := tally{duplicated: b.strays}
	began, ended := time.Duration(math.MaxInt64), time.Duration(0)
	var waits []time.Duration
	for _, e := range b.entries[s.first:s.end] {
		if e.accepted {
			t.accepted++
			began = min(began, e.sent)
		}
		if e.owed() {
			t.lost++
		}
		if e.slips > 0 {
			t.written++
			t.duplicated += int(e.slips) - 1
			ended, waits = max(ended, e.written), append(waits, e.written-e.sent)
		}
	}
	if t.written > 0 {
		t.perSecond, t.slipP99 = float64(t.written)/(ended-began).Seconds(), p99(waits)
	}
	return t
}
