package index

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/bus"
)

// nextSuffix ends the name of the file that is being built to replace the index.
const nextSuffix = ".next"

// followErasures replaces a file that was begun before the last erasure, since its free pages keep what its rows lose.
func (x *Index) followErasures(ctx context.Context, b *bus.Bus, log zerolog.Logger) error {
	last, err := b.LastErasure(ctx)
	if err != nil {
		return err
	}
	switch known, err := collect[int64](ctx, x, "SELECT at FROM erasure"); {
	case err != nil:
		return err
	case len(known) == 0:
		return x.begin(ctx, b, last)
	case known[0] != last.UnixNano():
		return x.rebuild(ctx, b, last, log)
	}
	return x.dropExpiredRests(ctx, b)
}

// begin gives a new file the time of the last erasure, and the events that only META has.
func (x *Index) begin(ctx context.Context, b *bus.Bus, erased time.Time) error {
	return x.write(ctx, func(tx *sqlx.Tx) error {
		if _, err := tx.Exec("INSERT INTO erasure VALUES (?)", erased.UnixNano()); err != nil {
			return err
		}
		return b.EachRest(ctx, func(e bus.Event) error {
			_, err := tx.Exec("REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, TRUE)",
				e.Sequence, e.ID, e.Shop, e.Source, e.Type, len(e.Body), nanos(e.ReceivedAt))
			return err
		})
	})
}

// rebuild fills a new file before that takes the old one's place. Whoever has just called CatchUp must not read an empty
// index, from which retention would conclude that no run needs its event.
func (x *Index) rebuild(ctx context.Context, b *bus.Bus, erased time.Time, log zerolog.Logger) error {
	next := &Index{path: x.path + nextSuffix, key: x.key}
	f, err := createFile(next.path, x.version())
	if err != nil {
		return err
	}
	next.file.Store(f)
	err = next.begin(ctx, b, erased)
	for _, r := range next.readers(b, log) {
		if err == nil {
			err = r.catchUp(ctx)
		}
	}
	if err == nil {
		_, err = f.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)") // only the main file is renamed
	}
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, removeFile(next.path))
	}
	old := x.file.Load()
	old.damaged.Store(true) // until it has been replaced
	_ = old.Close()         // nothing in it is worth saving
	if err := errors.Join(removeFile(x.path), os.Rename(next.path, x.path)); err != nil {
		return err
	}
	if f, err = openFile(x.path, x.version()); err == nil {
		x.file.Store(f)
	}
	return err
}

func (x *Index) dropExpiredRests(ctx context.Context, b *bus.Bus) error {
	listed, err := collect[uint64](ctx, x, "SELECT sequence FROM events WHERE rest")
	if err != nil || len(listed) == 0 {
		return err
	}
	kept, err := b.KeptEvents(ctx)
	for _, sequence := range listed {
		if _, found := slices.BinarySearch(kept, sequence); err == nil && !found {
			err = x.write(ctx, func(tx *sqlx.Tx) error {
				_, events := tx.Exec("DELETE FROM events WHERE sequence = ?", sequence)
				_, findings := tx.Exec("DELETE FROM findings WHERE event_sequence = ?", sequence)
				return errors.Join(events, findings)
			})
		}
	}
	return err
}
