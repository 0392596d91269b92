// Package mirror reads the whole of a small bucket again and again, at the cost of what has changed:
// two requests, and one more for each key that was written since the last read.
// While writes come faster than the reader reads, the cost is one request for each key.
package mirror

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
)

// readTimeout ends a read whose request was lost with a leader. A first read of thousands of keys fits in it.
const readTimeout = 15 * time.Second

// A Mirror is one process's copy of a bucket. It is safe for concurrent use.
type Mirror struct {
	bus    *bus.Bus
	bucket bus.Bucket
	last   atomic.Pointer[snapshot]
}

// A snapshot is never changed once it is stored.
type snapshot struct {
	stream  jetstream.Stream
	created time.Time
	through uint64
	entries map[string]kv.Entry
}

// Of returns a mirror that has read nothing yet.
func Of(b *bus.Bus, bucket bus.Bucket) *Mirror { return &Mirror{bus: b, bucket: bucket} }

// Read returns every entry by key, which the caller must not change. None is older than the call,
// except one that is purged during it.
func (m *Mirror) Read(ctx context.Context) (map[string]kv.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	r, err := m.carryOver(ctx)
	if err != nil {
		return nil, err
	}
	if err := m.readChanges(ctx, r); err != nil {
		return nil, err
	}
	m.last.Store(r)
	return r.entries, nil
}

// readChanges reads what was written since the last snapshot. It asks even if nothing seems new:
// only a leader answers it, and a follower may have given the state.
func (m *Mirror) readChanges(ctx context.Context, r *snapshot) error {
	fresh := map[string]bool{} // by subject
	for {
		msg, err := r.stream.GetMsg(ctx, r.through+1, jetstream.WithGetMsgSubject(m.bucket.Subject(">")))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		r.through = msg.Sequence
		m.apply(r, msg)
		if fresh[msg.Subject] { // it is written as fast as it is read, so the end may never come
			return m.readByKey(ctx, r, fresh)
		}
		fresh[msg.Subject] = true
	}
}

// readByKey asks for every key that is not fresh, since any of them may have moved ahead of the reader.
func (m *Mirror) readByKey(ctx context.Context, r *snapshot, fresh map[string]bool) error {
	info, err := r.stream.Info(ctx, jetstream.WithSubjectFilter(m.bucket.Subject(">")))
	if err != nil {
		return err
	}
	for subject := range info.State.Subjects {
		if fresh[subject] {
			continue
		}
		if msg, err := r.stream.GetLastMsgForSubject(ctx, subject); err == nil {
			m.apply(r, msg)
		} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
	}
	return nil
}

func (m *Mirror) apply(r *snapshot, msg *jetstream.RawStreamMsg) {
	key := strings.TrimPrefix(msg.Subject, m.bucket.Subject(""))
	r.entries[key] = kv.Entry{Key: key, Value: msg.Data, Revision: msg.Sequence}
	if len(msg.Data) == 0 { // deleted by hand
		delete(r.entries, key)
	}
}

// carryOver begins a snapshot with those entries of the last one whose keys exist, since a purge leaves no marker.
func (m *Mirror) carryOver(ctx context.Context) (*snapshot, error) {
	last := m.last.Load()
	if last == nil {
		stream, err := m.bus.JS.Stream(ctx, m.bucket.Stream())
		if err != nil {
			return nil, err
		}
		return &snapshot{stream: stream, created: stream.CachedInfo().Created, entries: map[string]kv.Entry{}}, nil
	}
	info, err := last.stream.Info(ctx, jetstream.WithSubjectFilter(m.bucket.Subject(">")))
	if err != nil {
		return nil, err
	}
	r := &snapshot{stream: last.stream, created: info.Created, entries: map[string]kv.Entry{}}
	if !info.Created.Equal(last.created) || info.State.LastSeq < last.through { // the bucket was created again
		return r, nil
	}
	r.through = last.through
	for key, entry := range last.entries {
		if info.State.Subjects[m.bucket.Subject(key)] > 0 {
			r.entries[key] = entry
		}
	}
	return r, nil
}
