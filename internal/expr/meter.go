package expr

import (
	"context"
	"sync"

	"github.com/itchyny/gojq"

	"github.com/motlan/motlan/internal/phrase"
)

// An evaluation is limited by the work that it does and the memory that it holds, and never by a clock, so that a
// record has the same result on a busy machine as on an idle one. Work is counted in bytes read or made: see prices.go.

// limits are those of one evaluation.
type limits struct{ work, bytes int64 }

var standardLimits = limits{work: 2_000_000_000, bytes: 32 << 20}

const (
	// For each byte of its input and variables, up to maxInput, an evaluation is allowed this much more.
	workPerInputByte, bytesPerInputByte, maxInput = 64, 8, 64 << 20
	// instructionWork is what one of gojq's instructions counts as.
	instructionWork = 16
	// shortWork takes a few milliseconds. Almost every evaluation ends before it, and is never inspected.
	shortWork = 4 << 20
	// maxLong is how many evaluations may be past shortWork at once, each for another shop.
	maxLong = 4
)

// A meter counts an evaluation's work, and stops it at a limit. It is the context that gojq runs with, because
// gojq calls Done before each instruction, and no try can catch what follows from that.
type meter struct {
	context.Context
	limits
	input            any
	scope            Scope
	allowedForInputs bool
	// machine is gojq's state, from which all that the evaluation holds can be reached, except for heldElsewhere.
	machine       gojq.Iter
	heldElsewhere int64

	spent, nextInspection int64
	leave                 func()
	stopped               chan struct{}
	failure               error
}

func (m *meter) Done() <-chan struct{} {
	m.spend(instructionWork)
	return m.stopped
}

func (m *meter) Err() error { return m.failure }

func (m *meter) stop(failure error) {
	if m.failure == nil {
		m.failure, m.stopped = failure, make(chan struct{})
		close(m.stopped)
	}
}

// spend counts work that is about to be done.
func (m *meter) spend(work int64) {
	if m.spent += work; m.spent >= m.nextInspection {
		m.inspect()
	}
}

// build is spend for making a value of this size.
func (m *meter) build(size int64) {
	if m.fit(size) {
		m.spend(size)
	}
}

func (m *meter) fit(size int64) bool {
	if size > m.bytes {
		m.allowForInputs()
	}
	if size > m.bytes {
		m.stop(phrase.New("expr.too_large", "MiB", m.bytes>>20))
	}
	return m.failure == nil
}

// read counts a pass over all of a value, and returns its size.
func (m *meter) read(value any) int64 {
	size := sizeUpTo(value, m.bytes)
	if size > m.bytes && !m.allowedForInputs {
		m.allowForInputs()
		size = sizeUpTo(value, m.bytes)
	}
	m.build(size)
	return size
}

func (m *meter) allowForInputs() {
	if m.allowedForInputs {
		return
	}
	// The input is most often the record itself.
	size := min(max(sizeUpTo(m.input, maxInput), sizeUpTo(m.scope.values(), maxInput)), maxInput)
	m.work, m.bytes, m.allowedForInputs = m.work+workPerInputByte*size, m.bytes+bytesPerInputByte*size, true
}

// inspect applies the limits. A unit of work allocates a few bytes at most, so the next inspection is due before the
// room that is left can have been overrun by much.
func (m *meter) inspect() {
	if m.allowForInputs(); m.spent > m.work {
		m.stop(phrase.New("expr.too_much_work"))
	}
	if m.failure == nil && m.leave == nil {
		m.leave = enterLong(m.Context, Text(m.scope.Shop))
	}
	if err := m.Context.Err(); err != nil {
		m.stop(err)
	}
	if m.failure != nil {
		return
	}
	held := heldBy(m.machine, m.bytes)
	m.fit(held + m.heldElsewhere)
	m.spent += held / 2 // the measuring is work too
	m.nextInspection = m.spent + max(shortWork, (m.bytes-held)/4)
}

// end must follow every evaluation.
func (m *meter) end() {
	if m.leave != nil {
		m.leave()
	}
}

var (
	longOfAll  = make(chan struct{}, maxLong)
	longOfShop sync.Map // of chan struct{}
)

// enterLong waits until an evaluation may go on past shortWork, or until ctx ends. However many of a shop's runs have
// a costly expression, they then take one core and one evaluation's memory.
func enterLong(ctx context.Context, shop string) (leave func()) {
	own, _ := longOfShop.LoadOrStore(shop, make(chan struct{}, 1))
	var taken []chan struct{}
	for _, places := range []chan struct{}{own.(chan struct{}), longOfAll} {
		select {
		case places <- struct{}{}:
			taken = append(taken, places)
		case <-ctx.Done():
		}
	}
	return func() {
		for _, places := range taken {
			<-places
		}
	}
}
