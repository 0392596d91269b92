package integrity

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// maxListedKeys bounds the lost keys that are named one by one. Every process keeps the ledger's in memory.
const maxListedKeys = 4096

// A survey is what a stream's blocks hold.
type survey struct {
	folder
	// last is the newest sequence that any record names.
	last uint64
	// keys has each subject's newest sequence, and spans the sequences of a log's messages.
	keys  map[uint64]uint64
	spans []span
	// unsound lists the blocks with bytes that are no record, and unsynced those with records past the mark.
	unsound, unsynced []int
	// garbled covers the sequences that such bytes may have held, where a power cut cannot explain them.
	garbled span
}

// A span is the sequences from one to another. The zero span has none.
type span struct{ from, to uint64 }

func (s span) isEmpty() bool { return s.from == 0 }

func (s span) with(other span) span {
	if s.isEmpty() {
		return other
	}
	return span{min(s.from, other.from), max(s.to, other.to)}
}

// takeSurvey reads a stream's blocks. Bytes that are no record count as a torn write, unless a message follows them
// that was acknowledged, as all were up to synced.
func takeSurvey(ctx context.Context, f folder, kind Kind, synced uint64) (*survey, error) {
	s := &survey{folder: f, keys: map[uint64]uint64{}}
	var previous uint64
	skipped := false
	return s, f.scan(ctx, func(block int, r record) {
		if s.last = max(s.last, r.sequence); !r.isMessage {
			return
		}
		if skipped && r.sequence <= synced {
			s.garbled = s.garbled.with(span{previous + 1, r.sequence - 1})
		}
		if r.sequence > synced {
			s.unsynced = appendOnce(s.unsynced, block)
		}
		if n := len(s.spans); kind == Keyed {
			s.keys[Fingerprint(r.subject)] = r.sequence
		} else if n > 0 && s.spans[n-1].to+1 == r.sequence {
			s.spans[n-1].to++
		} else {
			s.spans = append(s.spans, span{r.sequence, r.sequence})
		}
		previous, skipped = r.sequence, false
	}, func(block int) { s.unsound, skipped = appendOnce(s.unsound, block), true })
}

func appendOnce(blocks []int, block int) []int { return slices.Compact(append(blocks, block)) }

// syncedThrough is the sequence up to which the stream's messages are known to have been acknowledged.
// With no mark, any message that follows damage is taken to be.
func (m *mark) syncedThrough() uint64 {
	if !m.known {
		return math.MaxUint64
	}
	return m.last
}

// A shortfall is what a mark expects and a survey has not found.
type shortfall struct {
	records uint64
	keys    []uint64
	span
}

// lacks compares s with the part of m up to a sequence. redone, if set, has the sequence that the redo log will
// replace, by key.
func (s *survey) lacks(m *mark, through uint64, redone map[uint64]uint64) (short shortfall) {
	through = min(through, m.last)
	switch {
	case m.Kind == Keyed:
		for key, sequence := range m.keys {
			if sequence <= through && s.keys[key] < sequence && redone[key] < sequence {
				short = shortfall{short.records + 1, append(short.keys, key), short.with(span{sequence, sequence})}
			}
		}
		slices.Sort(short.keys)
	case !m.known || max(m.first, 1) > through:
	case m.Kind == Log && m.holes != anyHoles:
		if short = s.gaps(span{max(m.first, 1), through}); short.records > m.holes {
			short.records -= m.holes
			return short
		}
		fallthrough
	default:
		if short = (shortfall{}); s.last < through {
			short = shortfall{records: 1, span: span{s.last + 1, through}}
		}
	}
	return short
}

// gaps counts the sequences of wanted that have no message.
func (s *survey) gaps(wanted span) (short shortfall) {
	next := wanted.from
	for _, held := range append(slices.Clip(s.spans), span{wanted.to + 1, wanted.to + 1}) {
		if end := min(held.from, wanted.to+1); end > next {
			short.records, short.span = short.records+end-next, short.with(span{next, end - 1})
		}
		next = max(next, held.to+1)
	}
	return short
}

// describe returns the damage, or nil if there is none. complete says that the journal lacks nothing.
func (s *survey) describe(ctx context.Context, m *mark, short shortfall, complete bool) (*pb.Damage, error) {
	lost := s.garbled
	if short.records > 0 {
		lost = lost.with(short.span)
	}
	if lost.isEmpty() {
		return nil, nil
	}
	d := &pb.Damage{Stream: s.stream, Records: short.records, To: timestamppb.Now()}
	seenAll := complete && m.known && m.holes != anyHoles && m.unseen == 0 && s.last <= m.last
	if d.Exact = seenAll && m.Kind != Expiring && len(short.keys) <= maxListedKeys; d.Exact {
		d.Keys = short.keys
	}
	if m.known {
		d.From = timestamppb.New(m.since)
	}
	ended := false
	return d, s.scan(ctx, func(_ int, r record) {
		if at := time.Unix(0, r.unixNano); r.isMessage && r.sequence < lost.from {
			d.From = timestamppb.New(at)
		} else if r.isMessage && r.sequence > lost.to && !ended {
			d.To, ended = timestamppb.New(at), true
		}
	}, func(int) {})
}

// Merge adds d to a loss, which may have damage to that stream already.
func Merge(loss *pb.Loss, d *pb.Damage) {
	i := slices.IndexFunc(loss.Streams, func(other *pb.Damage) bool { return other.Stream == d.Stream })
	if i < 0 {
		loss.Streams = append(loss.Streams, d)
		return
	}
	known := loss.Streams[i]
	known.Keys = slices.Compact(slices.Sorted(slices.Values(append(known.Keys, d.Keys...))))
	known.Records = max(known.Records, d.Records, uint64(len(known.Keys))) // the same damage may be found twice
	if known.Exact = known.Exact && d.Exact && len(known.Keys) <= maxListedKeys; !known.Exact {
		known.Keys = nil
	}
	if d.From.AsTime().Before(known.From.AsTime()) {
		known.From = d.From
	}
	if d.To.AsTime().After(known.To.AsTime()) {
		known.To = d.To
	}
}

func inOrder(marks map[string]*mark) (ordered []*mark) {
	for _, name := range slices.Sorted(maps.Keys(marks)) {
		ordered = append(ordered, marks[name])
	}
	return ordered
}
