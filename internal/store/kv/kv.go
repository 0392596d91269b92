// Package kv keeps protobuf records in a key-value store, changed only by compare-and-swap.
package kv

import (
	"context"
	"errors"
)

// The errors that callers act on. After any other error from Swap, the swap may or may not have happened.
var (
	ErrNotFound = errors.New("no such record")
	ErrConflict = errors.New("the record was changed by someone else")
)

// An Entry is one revision of one key.
type Entry struct {
	Key      string
	Value    []byte
	Revision uint64
}

// Store is a bucket. Its reads are never stale.
type Store interface {
	Get(ctx context.Context, key string) (Entry, error)
	// Swap replaces the given revision, or creates the key if that is 0, and returns the new one.
	Swap(ctx context.Context, key string, value []byte, revision uint64) (uint64, error)
	// Watch calls seen with every key's entry and then with each change, until ctx ends.
	Watch(ctx context.Context, seen func(Entry)) error
}

// IgnoreNotFound returns err, or nil for a record that is gone, such as a run that retention has trimmed.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
