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

// collect runs a query and scans each row into the fields of a T. Like every read, it passes
// its errors through check, so that damage is noticed.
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

// only is collect's fields for a query of one column.
func only[T any](column *T) []any { return []any{column} }

// single takes the one row of an aggregate.
func single[T any](rows []T, err error) (row T, _ error) {
	if err != nil {
		return row, err
	}
	return rows[0], nil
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

// nanos is a time as it is stored.
func nanos(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixNano()
}

// A Time is stored as Unix nanoseconds, and as 0 if it is zero.
type Time struct{ time.Time }

func timeOf(t *timestamppb.Timestamp) Time {
	if t == nil {
		return Time{}
	}
	return Time{t.AsTime()}
}

// Value implements driver.Valuer.
func (t Time) Value() (driver.Value, error) { return nanos(t.Time), nil }

// Scan implements sql.Scanner.
func (t *Time) Scan(value any) error { return scanTime(&t.Time).Scan(value) }

// scanTime reads a stored time into t.
func scanTime(t *time.Time) sql.Scanner { return (*timeScanner)(t) }

type timeScanner time.Time

func (t *timeScanner) Scan(value any) error {
	if n, _ := value.(int64); n != 0 {
		*t = timeScanner(time.Unix(0, n).UTC())
	}
	return nil
}

// A Phrase is stored in its binary form.
type Phrase struct{ phrase.Phrase }

// Value implements driver.Valuer.
func (p Phrase) Value() (driver.Value, error) { return p.MarshalBinary() }

// Scan implements sql.Scanner.
func (p *Phrase) Scan(value any) error { return scanPhrase{&p.Phrase}.Scan(value) }

type scanPhrase struct{ into *phrase.Phrase }

func (s scanPhrase) Scan(value any) error {
	data, _ := value.([]byte)
	return s.into.UnmarshalBinary(data)
}
