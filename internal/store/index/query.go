package index

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/motlan/motlan/internal/phrase"
)

// collect runs a query and scans each row into the fields of a T. Every read goes through here,
// so that damage is noticed.
func collect[T any](ctx context.Context, x *Index, fields func(*T) []any, query string, args ...any) ([]T, error) {
	f := x.file.Load()
	rows, err := f.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, f.check(err)
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		var item T
		if err := rows.Scan(fields(&item)...); err != nil {
			return nil, f.check(err)
		}
		items = append(items, item)
	}
	return items, f.check(rows.Err())
}

// check marks the file for a rebuild if err says that it is damaged.
func (f *file) check(err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		if code := failure.Code() & 0xff; code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB {
			f.damaged.Store(true)
		}
	}
	return fmt.Errorf("index: %w", err)
}

// conditions builds a WHERE clause.
type conditions struct {
	terms []string
	args  []any
}

func (c *conditions) add(term string, args ...any) {
	c.terms, c.args = append(c.terms, term), append(c.args, args...)
}

// equal adds "column = value", unless value is zero.
func equal[T comparable](c *conditions, column string, value T) {
	if value != *new(T) {
		c.add(column+" = ?", value)
	}
}

func (c *conditions) where() string {
	if len(c.terms) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(c.terms, " AND ")
}

func timeOf(t *timestamppb.Timestamp) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.AsTime()
}

// nanos is a time as it is stored.
func nanos(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixNano()
}

// moment scans a stored time into t.
func moment(t *time.Time) sql.Scanner { return (*storedTime)(t) }

type storedTime time.Time

func (t *storedTime) Scan(value any) error {
	if n, _ := value.(int64); n != 0 {
		*t = storedTime(time.Unix(0, n).UTC())
	}
	return nil
}

type storedPhrase phrase.Phrase

func (p storedPhrase) Value() (driver.Value, error) { return phrase.Phrase(p).MarshalBinary() }

func (p *storedPhrase) Scan(value any) error {
	data, _ := value.([]byte)
	return (*phrase.Phrase)(p).UnmarshalBinary(data)
}
