package bustest

import (
	"context"
	"sync"

	"github.com/motlan/motlan/internal/store/kv"
)

// Store is a bucket in memory, for tests in virtual time, where a socket would stall the clock.
// The bus's contract tests check that it behaves like the real one. The zero Store is empty.
type Store struct {
	mu       sync.Mutex
	entries  map[string]kv.Entry
	revision uint64
	changed  signal
}

// Get implements kv.Store.
func (s *Store) Get(_ context.Context, key string) (kv.Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, found := s.entries[key]
	if !found {
		return entry, kv.ErrNotFound
	}
	return entry, nil
}

// Swap implements kv.Store.
func (s *Store) Swap(_ context.Context, key string, value []byte, revision uint64) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries[key].Revision != revision {
		return 0, kv.ErrConflict
	}
	if s.entries == nil {
		s.entries = map[string]kv.Entry{}
	}
	s.revision++
	s.entries[key] = kv.Entry{Key: key, Value: value, Revision: s.revision}
	s.changed.raise()
	return s.revision, nil
}

// Watch implements kv.Store.
func (s *Store) Watch(ctx context.Context, seen func(kv.Entry)) error {
	for after := uint64(0); ; {
		var news []kv.Entry
		s.mu.Lock()
		for _, entry := range s.entries {
			if entry.Revision > after {
				news = append(news, entry)
			}
		}
		changed := s.changed.next()
		after = s.revision
		s.mu.Unlock()
		for _, entry := range news {
			seen(entry)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}

// A signal wakes all who wait for it. Its owner's lock guards it.
type signal struct{ raised chan struct{} }

func (s *signal) next() <-chan struct{} {
	if s.raised == nil {
		s.raised = make(chan struct{})
	}
	return s.raised
}

func (s *signal) raise() {
	if s.raised != nil {
		close(s.raised)
		s.raised = nil
	}
}
