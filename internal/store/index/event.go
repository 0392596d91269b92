package index

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jmoiron/sqlx"

	"github.com/motlan/motlan/internal/store/bus"
)

// An Event is what the index knows of a stored event. Shop is the stored name.
type Event struct {
	Sequence               uint64
	ID, Shop, Source, Type string
	Size                   int
	ReceivedAt             Time
}

// An EventFilter picks events. A zero field picks all.
type EventFilter struct {
	ID, Shop, Source string
	// Among, if not nil, leaves out the events of other shops.
	Among []string
	// Text is the event's id, or part of the key or label of one of its records.
	Text  string
	Since time.Time
	// After and Before bound the sequence.
	After, Before uint64
	OldestFirst   bool
	Limit         int
}

// Events lists events, newest first unless the filter says otherwise.
func (x *Index) Events(ctx context.Context, f EventFilter) ([]Event, error) {
	c, err := x.eventConditions(ctx, f)
	if err != nil {
		return nil, err
	}
	order := " ORDER BY sequence DESC"
	if f.OldestFirst {
		order = " ORDER BY sequence"
	}
	return collect[Event](ctx, x, "SELECT sequence, id, shop, source, type, size, received_at FROM events"+
		c.where()+order+" LIMIT ?", append(c.args, limit(f.Limit))...)
}

// CountEvents counts the events that a filter picks.
func (x *Index) CountEvents(ctx context.Context, f EventFilter) (int, error) {
	c, err := x.eventConditions(ctx, f)
	if err != nil {
		return 0, err
	}
	return first[int](ctx, x, "SELECT count(*) FROM events"+c.where(), c.args...)
}

func (x *Index) eventConditions(ctx context.Context, f EventFilter) (c conditions, _ error) {
	equal(&c, "id", f.ID)
	equal(&c, "shop", f.Shop)
	c.among(f.Among)
	equal(&c, "source", f.Source)
	if f.Since.Unix() > 0 { // an earlier time may not fit in nanoseconds
		c.add("received_at >= ?", nanos(f.Since))
	}
	if f.After != 0 {
		c.add("sequence > ?", f.After)
	}
	if f.Before != 0 {
		c.add("sequence < ?", f.Before)
	}
	text, match := fold(f.Text), RunFilter{Shop: f.Shop, Search: Search{Text: f.Text}}.trigramQuery(x.key)
	if text == "" {
		return c, nil
	}
	if match != "" {
		const few = 500
		hits, err := collect[int64](ctx, x, "SELECT rowid FROM trigrams WHERE trigrams MATCH ? LIMIT ?", match, few)
		if err != nil || len(hits) < few {
			c.add(`sequence IN (
				SELECT event_sequence FROM trigrams CROSS JOIN runs INDEXED BY runs_by_time ON created_at = trigrams.rowid
					WHERE trigrams MATCH ? AND instr(runs.search, ?)
				UNION ALL SELECT event_sequence FROM findings WHERE instr(search, ?)
				UNION ALL SELECT sequence FROM events WHERE id = ?)`, match, text, text, text)
			return c, err
		}
	}
	// So many match that a walk through the events soon has a page.
	c.add(`(EXISTS (SELECT 1 FROM runs INDEXED BY runs_by_event WHERE event_sequence = sequence AND instr(search, ?))
		OR EXISTS (SELECT 1 FROM findings WHERE event_sequence = sequence AND instr(search, ?)))`, text, text)
	return c, nil
}

func storeEvents(tx *sqlx.Tx, batch []message, _ func(message, error)) error {
	insert, err := tx.Prepare("REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, FALSE)")
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, m := range batch {
		e := bus.EventOf(m)
		size, _ := strconv.Atoi(m.Header.Get(nats.MsgSize)) // the server's, in place of the body
		if _, err := insert.Exec(e.Sequence, e.ID, e.Shop, e.Source, e.Type, size, nanos(e.ReceivedAt)); err != nil {
			return err
		}
	}
	return nil
}

func trimEvents(tx *sqlx.Tx, first uint64) error {
	_, events := tx.Exec("DELETE FROM events WHERE sequence < ? AND NOT rest", first)
	_, findings := tx.Exec("DELETE FROM findings WHERE event_sequence < ? AND event_sequence NOT IN (SELECT sequence FROM events WHERE rest)", first)
	return errors.Join(events, findings)
}
