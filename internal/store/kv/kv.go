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

// Change is Table.Change for a value of any form. edit gets the zero Entry for a new key, and returns the new value,
// or nil to store nothing. Change returns the resulting revision.
func Change(ctx context.Context, store Store, key string, edit func(Entry) ([]byte, error)) (uint64, error) {
	for {
		entry, err := store.Get(ctx, key)
		if IgnoreNotFound(err) != nil {
			return 0, err
		}
		value, err := edit(entry)
		if err != nil || value == nil {
			return entry.Revision, err
		}
		if revision, err := store.Swap(ctx, key, value, entry.Revision); !errors.Is(err, ErrConflict) {
			return revision, err
		}
	}
}

// A Table is a Store of one type of record.
type Table[R Record] struct{ Store Store }

// Get returns a record and its revision. With ErrNotFound it returns an empty record and 0.
func (t Table[R]) Get(ctx context.Context, key string) (R, uint64, error) {
	entry, err := t.Store.Get(ctx, key)
	if err != nil {
		return empty[R](), 0, err
	}
	record, err := t.Decode(entry)
	return record, entry.Revision, err
}

// Decode reads an entry of this table.
func (Table[R]) Decode(entry Entry) (R, error) {
	record := empty[R]()
	return record, Unmarshal(entry.Value, record)
}

// Swap stores record in place of the given revision, or as a new key if that is 0.
func (t Table[R]) Swap(ctx context.Context, key string, record R, revision uint64) (uint64, error) {
	data, err := Marshal(record)
	if err != nil {
		return 0, err
	}
	return t.Store.Swap(ctx, key, data, revision)
}

// Change applies edit to the newest revision, which is empty for a new key, and stores it if edit
// says that it changed. After a conflict it calls edit again. It returns the resulting record.
func (t Table[R]) Change(ctx context.Context, key string, edit func(R) bool) (R, uint64, error) {
	for {
		record, revision, err := t.Get(ctx, key)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return record, 0, err
		}
		if !edit(record) {
			return record, revision, nil
		}
		if revision, err = t.Swap(ctx, key, record, revision); !errors.Is(err, ErrConflict) {
			return record, revision, err
		}
	}
}

func empty[R Record]() R {
	var none R
	return none.ProtoReflect().New().Interface().(R)
}
