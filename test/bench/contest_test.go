package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// A contender turns each order into one slip.
type contender interface {
	hook(number int) string
	// roots are its processes, without their descendants. Any goroutine may call it.
	roots() []int
	// awaitIdle waits until it has done all that it will do, up to this order.
	awaitIdle(last int)
	// kill is kill -9 of the process that takes webhooks and writes slips.
	kill()
	start()
	// remove ends it and deletes its storage.
	remove()
}

// An entrant is one side of a comparison.
type entrant struct {
	name string
	// install starts a contender on empty storage.
	install func(*testing.B, *warehouse) contender
	load    load
	killed  bool // halfway through the load
	// baseline has its losses and duplicates shown, where Motlan's also fail the benchmark.
	baseline bool
	shops    int
}

// downtime is how long a killed contender stays down, as under a supervisor.
const downtime = time.Second

// compare measures two entrants by turns. It reports their medians, and the first's over the second's.
func compare(b *testing.B, first, second entrant, units ...string) {
	shown := slices.Concat(units, []string{lost, duplicated})
	entrants, samples := [2]entrant{first, second}, [2][]figures{}
	for round := range *rounds {
		for i, e := range entrants {
			samples[i] = append(samples[i], e.measure(b))
			fmt.Printf("  round %d  %-10s%s\n", round+1, e.name, samples[i][round].row(shown))
		}
	}
	medians, ratios := [2]figures{summarise(samples[0]), summarise(samples[1])}, figures{}
	b.ReportMetric(0, "ns/op") // hides it: the one "op" includes every start
	for i, e := range entrants {
		fmt.Printf("  median   %-10s%s\n", e.name, medians[i].row(shown))
	}
	for _, unit := range shown {
		b.ReportMetric(medians[0][unit], unit)
	}
	for _, unit := range units {
		ratios[unit] = medians[0][unit] / medians[1][unit]
		b.ReportMetric(ratios[unit], unit+"-ratio")
	}
	fmt.Printf("  %-19s%s\n", "ratio", ratios.row(units))
}

func (e entrant) measure(b *testing.B) figures {
	w := openWarehouse(b)
	c := e.install(b, w)
	defer c.remove()
	warmUp(b, c, w, e.shops)
	if e.killed {
		first := w.all().end
		e.load.halfway = func() {
			c.kill()
			so := w.tally(span{first, w.all().end})
			fmt.Printf("  killing %s: of %d orders, %d were accepted and %d written\n", e.name, e.load.orders, so.accepted, so.written)
			time.Sleep(downtime)
			c.start()
		}
	}
	sample, retries := run(b, c, w, e.load)
	if e.killed {
		assert.NotZero(b, retries, "the kill cut off no webhook; send more -orders")
	} else {
		assert.Zero(b, retries, "webhooks that %s did not answer with 200", e.name)
	}
	if !e.baseline {
		assertOnce(b, w)
	}
	return sample
}

// warmUp sends one order alone, and then a hundred, or one for each shop.
func warmUp(b *testing.B, c contender, w *warehouse, shops int) {
	for _, n := range []int{1, max(100, shops)} {
		finish(b, c, w, send(b, load{orders: n, connections: 8}, c.hook, &w.books).span)
	}
	require.Zero(b, w.tally(w.all()).lost, "orders lost in the warm-up")
}

// run measures one load, from its first webhook until the contender is idle.
func run(b *testing.B, c contender, w *warehouse, l load) (sample figures, retries int) {
	var sent delivery
	used := meter(b, c.roots, func() {
		sent = send(b, l, c.hook, &w.books)
		finish(b, c, w, sent.span)
	})
	t := w.tally(sent.span)
	return figures{
		perSecond: t.perSecond, ackP99: milliseconds(sent.ackP99), slipP99: milliseconds(t.slipP99),
		peakPSS: used.pss, cpuEach: milliseconds(used.cpu) / float64(l.orders),
		lost: float64(t.lost), duplicated: float64(t.duplicated),
	}, sent.retries
}

// finish waits until the count is final. It leaves the contender unasked for as long as slips keep coming.
func finish(b *testing.B, c contender, w *warehouse, s span) {
	accepted := time.Now()
	rig.Await(b, patience, "the slips", func() bool { return !w.owes(s) || min(w.silence(), time.Since(accepted)) > time.Second })
	c.awaitIdle(s.end - 1)
}

func assertOnce(b *testing.B, w *warehouse) {
	t := w.tally(w.all())
	assert.Zero(b, t.lost, "accepted orders with no slip")
	assert.Zero(b, t.duplicated, "slips too many")
}
