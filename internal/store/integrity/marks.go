package integrity

import (
	"context"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Marks follows what the running server must hold. It is safe for concurrent use, and nil follows nothing.
type Marks struct {
	store   Store
	log     zerolog.Logger
	pending *pb.Loss
	// following is set from Follow to Close.
	following atomic.Bool
	stop      func()
	suspect   chan struct{}

	// saving comes before mu. It keeps the journal's file from being replaced during a sync.
	saving sync.Mutex

	// copying keeps an older reading of the small files from being saved over a newer one.
	copying sync.Mutex
	copies  copies

	mu      sync.Mutex
	marks   map[string]*mark
	journal journal
}

func newMarks(s Store, marks map[string]*mark, log zerolog.Logger) *Marks {
	s.Redone = nil
	return &Marks{
		store: s, log: log, marks: marks, journal: journal{path: journalPath(s.DataDir)}, suspect: make(chan struct{}, 1),
	}
}

// Store is the store that is followed.
func (m *Marks) Store() Store { return m.store }

// Pending is the loss that Check has found and that META may not have yet, or nil.
func (m *Marks) Pending() *pb.Loss {
	if m == nil {
		return nil
	}
	return m.pending
}

// A Census is what the server says that a stream holds.
type Census struct {
	First, Last, Messages uint64
	Oldest                time.Time
	// Subjects visits the messages after a sequence.
	Subjects func(after uint64, visit func(subject string, sequence uint64)) error
}

// Follow brings the marks up to the server, and keeps them there until Close. Call it once META has the pending loss,
// and before anything else writes.
func (m *Marks) Follow(streams map[string]Census) error {
	for name, census := range streams {
		if mark := m.marks[name]; mark != nil {
			if err := mark.take(census, DamageTo(m.pending, name) != nil); err != nil {
				return err
			}
		}
	}
	if m.journal.rewrite(m.marks) != nil { // Motlan must start even on a full disk, and save tries again
		m.journal.abandon()
	}
	if err := removeSynced(m.store.pendingPath()); err != nil {
		return err
	}
	m.pending = nil
	m.copyFiles()
	m.following.Store(true)
	ctx, cancel := context.WithCancel(context.Background())
	var saver sync.WaitGroup
	saver.Go(func() { m.keepSaving(ctx) })
	m.stop = func() { cancel(); saver.Wait() }
	return nil
}

func (m *mark) take(c Census, damaged bool) error {
	if damaged || !m.known || c.Last < m.last {
		m.seenThrough = 0
		clear(m.keys)
	}
	if m.Kind == Keyed && m.seenThrough < c.Last && c.Messages > 0 {
		err := c.Subjects(m.seenThrough, func(subject string, sequence uint64) {
			if key := m.keyOf(subject); key != 0 {
				m.keys[key] = sequence
			}
		})
		if err != nil {
			return err
		}
	}
	m.known, m.first, m.last, m.holes, m.since = true, c.Last+1, c.Last, 0, time.Now()
	if m.unseen, m.seenThrough = 0, c.Last; c.Messages > 0 {
		m.first, m.holes, m.since = c.First, c.Last+1-c.First-c.Messages, c.Oldest
	}
	return nil
}

// keyOf is 0 for a subject that is not followed.
func (m *mark) keyOf(subject string) uint64 {
	if m.Kind != Keyed || m.Unkeyed != "" && strings.HasPrefix(subject, m.Unkeyed) {
		return 0
	}
	return Fingerprint(subject)
}

// with calls do under the lock, if the stream is followed.
func (m *Marks) with(stream string, do func(*mark)) {
	if m == nil || !m.following.Load() {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if mark := m.marks[stream]; mark != nil && m.following.Load() {
		do(mark)
	}
}

func (m *Marks) add(mark *mark, e entry) (added bool) {
	return mark.apply(e) && m.journal.file != nil && m.journal.add(mark.Name, e)
}

// Stored notes a message that the server has acknowledged. Call it before anything is done on the strength of that.
// It returns the sequence that was known for the subject until now, or 0.
func (m *Marks) Stored(stream, subject string, sequence uint64) (before uint64) {
	m.with(stream, func(mark *mark) {
		key := mark.keyOf(subject)
		before = mark.keys[key]
		m.add(mark, entry{opStored, key, sequence})
	})
	return before
}

// Revision is the oldest revision that a bucket may have of a subject. It is 0 if the bucket need not have the subject.
func (m *Marks) Revision(stream, subject string) (revision uint64) {
	m.with(stream, func(mark *mark) { revision = mark.keys[mark.keyOf(subject)] })
	return revision
}

// Keys counts the subjects that a bucket must have.
func (m *Marks) Keys(stream string) (count int) {
	m.with(stream, func(mark *mark) { count = len(mark.keys) })
	return count
}

// A Removal is a request to remove messages. The zero Removal may remove any.
type Removal struct {
	// Subject, which may be a pattern, and Before, a sequence, narrow it where they are set.
	Subject string
	Before  uint64
}

// Removing notes a removal before it is asked for, and syncs that, so that no crash makes it look like a loss.
func (m *Marks) Removing(stream string, r Removal) {
	added := false
	m.with(stream, func(mark *mark) {
		if e, matters := mark.entryFor(r); matters {
			added = m.add(mark, e)
		}
	})
	if added {
		m.sync()
	}
}

func (m *mark) entryFor(r Removal) (e entry, matters bool) {
	switch {
	case m.Kind == Keyed && r.Subject != "" && m.keyOf(r.Subject) == 0:
		return e, false
	case m.Kind == Keyed && r.Subject != "" && !strings.ContainsAny(r.Subject, "*>"):
		if r.Before == 0 {
			r.Before = math.MaxUint64
		}
		return entry{opRemoved, m.keyOf(r.Subject), r.Before}, true
	case m.Kind == Log && r.Subject == "" && r.Before != 0:
		return entry{op: opTrimmed, a: r.Before}, true
	}
	return entry{op: opCleared}, true
}

// Report stores, for the next start, that a running stream has lost a key. The marks no longer show that, since
// the key has been written again.
func (m *Marks) Report(stream string, key uint64) error {
	m.saving.Lock()
	defer m.saving.Unlock()
	d := &pb.Damage{Stream: stream, Records: 1, Keys: []uint64{key}, To: timestamppb.Now()}
	m.with(stream, func(mark *mark) {
		d.Exact, d.From = mark.unseen == 0 && mark.holes != anyHoles, timestamppb.New(mark.since)
	})
	_, err := m.store.keepPending([]*pb.Damage{d})
	m.Suspect()
	return err
}

// Close ends the marks, once the server has stopped. A second call does nothing.
func (m *Marks) Close() {
	if m == nil || !m.following.CompareAndSwap(true, false) {
		return
	}
	m.stop()
	m.copyFiles()
	m.mu.Lock()
	m.journal.add("", entry{op: opClosed})
	m.mu.Unlock()
	m.sync()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.journal.close()
	m.marks = nil // a halted Bus keeps m while its successor loads the same keys
}
