package integrity

import (
	"math"
	"time"
)

// A Kind says how a stream's messages go when nothing is wrong.
type Kind int

const (
	// Log messages go only on request, and mostly from the start.
	Log Kind = iota
	// Keyed messages go on request, or when a newer one has their subject.
	Keyed
	// Expiring messages go by the server's own clock, so only the newest sequence can be missed.
	Expiring
)

// A Stream is one whose files are checked.
type Stream struct {
	Name string
	Kind Kind
	// Unkeyed, if set, begins the subjects that are removed by a pattern, and so cannot be followed one by one.
	Unkeyed string
}

// Fingerprint stands for a subject. It is FNV-1a, and is stored.
func Fingerprint[Text string | []byte](subject Text) uint64 {
	sum := uint64(14695981039346656037)
	for i := range len(subject) {
		sum = (sum ^ uint64(subject[i])) * 1099511628211
	}
	return sum
}

// anyHoles stands for a number of holes that is not known.
const anyHoles = math.MaxUint64

// A mark is what one stream must hold. It is never ahead of the disk: a write is added once it is synced, and
// a removal is taken out before it is asked for.
type mark struct {
	Stream
	// known is false for a stream that the marks say nothing of.
	known bool
	// The stream has used every sequence up to last. A log holds those from first on, but for so many holes.
	first, last, holes uint64
	// since is when the oldest message that is expected was stored, or earlier.
	since time.Time

	// keys has each subject's sequence, by its fingerprint.
	keys map[uint64]uint64
	// unseen counts the sequences up to last whose writes were not added: their answers are on the way or were lost,
	// or another process made them. All of those come after seenThrough.
	unseen, seenThrough uint64
}

// An entry is one change to a mark, as the journal stores it.
type entry struct {
	op   op
	a, b uint64
}

type op byte

const (
	opFormat  op = iota + 1 // a is the format, and b names the system's boot; it begins the journal
	opClosed                // it ends the journal at a clean stop
	opRange                 // first is a and last is b
	opHoles                 // holes is a, and since is b
	opUnseen                // unseen is a, and seenThrough is b
	opKey                   // the key a has the sequence b
	opStored                // sequence b was acknowledged, for the key a if that is not 0
	opRemoved               // the key a may go, if its sequence is under b
	opTrimmed               // the sequences under a may go
	opCleared               // anything may go
)

// apply reports whether the entry changed m.
func (m *mark) apply(e entry) (changed bool) {
	switch e.op {
	case opRange:
		m.known, m.first, m.last = true, e.a, e.b
	case opHoles:
		m.holes, m.since = e.a, time.Unix(0, int64(e.b))
	case opUnseen:
		m.unseen, m.seenThrough = e.a, e.b
	case opKey:
		m.keys[e.a] = e.b
	case opStored:
		return m.stored(e.a, e.b)
	case opRemoved:
		sequence, held := m.keys[e.a]
		if !held || sequence >= e.b {
			return false
		}
		delete(m.keys, e.a)
	case opTrimmed:
		first := min(e.a, m.last+1)
		if first <= m.first {
			return false
		}
		m.first = first
	case opCleared:
		changed = m.first <= m.last || m.holes != anyHoles || len(m.keys) > 0
		m.first, m.holes, m.unseen, m.seenThrough = m.last+1, anyHoles, m.unseen+1, 0
		clear(m.keys)
		return changed
	case opFormat, opClosed:
	}
	return true
}

func (m *mark) stored(key, sequence uint64) (changed bool) {
	if m.Kind != Keyed {
		changed, m.last = sequence > m.last, max(m.last, sequence)
		return changed
	}
	if key != 0 {
		m.keys[key] = max(m.keys[key], sequence)
	}
	if sequence > m.last {
		m.unseen, m.last = m.unseen+sequence-m.last-1, sequence
	} else if m.unseen > 0 && sequence > m.seenThrough {
		m.unseen--
	}
	if m.unseen == 0 {
		m.seenThrough = m.last
	}
	return true
}

// entries gives the fewest entries that make m.
func (m *mark) entries(yield func(entry) bool) {
	if !m.known || !yield(entry{opRange, m.first, m.last}) || !yield(entry{opHoles, m.holes, uint64(m.since.UnixNano())}) ||
		!yield(entry{opUnseen, m.unseen, m.seenThrough}) {
		return
	}
	for key, sequence := range m.keys {
		if !yield(entry{opKey, key, sequence}) {
			return
		}
	}
}
