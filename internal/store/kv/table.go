package kv

import (
	"context"
	"errors"
)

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
