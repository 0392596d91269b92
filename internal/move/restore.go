package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/backup"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A mover adds one shop of an archive to this installation.
type mover struct {
	config  *config.Config
	shop    *config.Shop
	archive *backup.Archive
	part    backup.Shop
	bus     *bus.Bus
	ledger  *ledger.Ledger
	log     zerolog.Logger

	past      past
	move      *pb.Move
	sequences *sequences
	// awaited says that the shop was marked as moving in before the restore began.
	awaited bool
}

// Restore adds one shop of a backup to an installation, stopped or serving. It stores nothing of the shop until every check
// has passed. If it is cut short it can be run again, and once it has finished it changes nothing.
func Restore(ctx context.Context, c *config.Config, slug string, file io.ReadSeeker, log zerolog.Logger) (Summary, error) {
	shop, err := findShop(c, slug)
	if err != nil {
		return Summary{}, err
	}
	archive, err := backup.OpenArchive(file)
	if err != nil {
		return Summary{}, err
	}
	if id := archive.ShopID(); id != "" && id != shop.ID() {
		return Summary{}, fmt.Errorf("this backup holds the shop %s; name that, or give %s `renamed_from: %[1]s`", id, slug)
	}
	m := &mover{config: c, shop: shop, archive: archive, part: partOf(c, shop), log: log}
	if err := m.readPast(); err != nil {
		return Summary{}, err
	}
	b, disconnect, err := backup.Reach(c, log, func(c *config.Config, log zerolog.Logger) (*bus.Bus, error) { return bus.Open(ctx, c, log) })
	if err != nil {
		return Summary{}, err
	}
	defer disconnect()
	m.bus = b
	return m.restore(ctx)
}

func (m *mover) restore(ctx context.Context) (_ Summary, err error) {
	live := config.NewLive(m.config)
	if m.ledger, err = ledger.Open(ctx, m.bus, live); err != nil {
		return Summary{}, err
	}
	m.ledger.Recall = (&intake.Recaller{Config: live, Bus: m.bus}).Recall
	if m.move, err = m.ledger.MoveOf(ctx, m.shop.ID()); err != nil {
		return Summary{}, err
	}
	if m.awaited = run.AwaitsRestore(m.move); m.awaited {
		m.move = nil
	}
	switch takenAt := m.move.GetTakenAt().AsTime(); {
	case m.move != nil && !takenAt.Equal(m.archive.TakenAt()):
		return Summary{}, fmt.Errorf("%s came here in the backup of %s, and two cannot be merged; if that restore was cut short, run it again",
			m.shop.Slug, takenAt.Local().Format(time.RFC3339))
	case m.move.GetFinished():
		return Summary{Shop: m.shop.Slug, Already: true, InDoubt: m.move.Unpaused}, nil
	}
	if err := m.begin(ctx); err != nil {
		return Summary{}, err
	}
	summary, err := m.fill(ctx)
	if err != nil {
		return summary, fmt.Errorf("%w; the restore has not finished, so run it again", err)
	}
	return summary, nil
}

// begin makes the last checks, and tells every process what the shop's new runs may have missed.
func (m *mover) begin(ctx context.Context) error {
	served, err := m.wasServedHere(ctx)
	if err == nil {
		err = m.archive.Fits(m.bus)
	}
	if err == nil && m.move == nil {
		err = m.requireNoWrites(ctx)
	}
	if err == nil {
		err = m.requirePause(ctx, !served)
	}
	if err != nil {
		return err
	}
	last, err := m.ledger.LastRestore(ctx)
	if err != nil {
		return err
	}
	// Before its own restore or loss, this installation may have finished this very move, and written.
	undone := last.GetUntil().AsTime().After(m.archive.TakenAt())
	if m.move == nil {
		return m.beginAnew(ctx, undone)
	}
	if !undone || m.move.Unpaused {
		return nil
	}
	m.doubt()
	return m.ledger.SaveMove(ctx, m.shop.ID(), m.move)
}

// beginAnew is the rest of begin, for a move that no earlier command has begun.
func (m *mover) beginAnew(ctx context.Context, undone bool) error {
	paused, err := m.wasPaused()
	if err != nil {
		return err
	}
	m.move = run.Departure(m.past.restore, m.past.moves.Shops[m.shop.ID()], m.past.trimmed, m.past.salt)
	m.move.TakenAt, m.move.BeganAt = timestamppb.New(m.archive.TakenAt()), timestamppb.New(m.bus.Now())
	if !paused || undone {
		m.doubt()
	}
	if err := m.ledger.SaveMove(ctx, m.shop.ID(), m.move); err != nil {
		return err
	}
	// From here on the console refuses to resume the shop. Someone may have done so since begin's checks.
	if err = cmp.Or(m.requirePause(ctx, false), m.requireNoWrites(ctx)); err != nil {
		return errors.Join(err, m.undoBegin(ctx))
	}
	return nil
}

// doubt notes that the shop's orders may have been written from the backup until now.
func (m *mover) doubt() {
	m.move.Unpaused = true
	m.move.Restore = &pb.Restore{Since: m.move.TakenAt, Until: timestamppb.New(m.bus.Now()), RunsChecked: true, Earlier: m.move.Restore}
}

// undoBegin keeps the mark of a shop that is moving in, since its memory has still not come.
func (m *mover) undoBegin(ctx context.Context) error {
	if m.awaited {
		return m.ledger.SaveMove(ctx, m.shop.ID(), &pb.Move{})
	}
	return m.ledger.DropMove(ctx, m.shop.ID())
}

func (m *mover) fill(ctx context.Context) (s Summary, err error) {
	if m.sequences, err = newSequences(); err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, m.sequences.close()) }()
	s = Summary{Shop: m.shop.Slug, InDoubt: m.move.Unpaused}
	if s.Events, err = m.addEvents(ctx); err != nil {
		return s, err
	}
	for _, add := range []func(context.Context) error{m.addVerdicts, m.addTrimmed, m.addRuns, m.markEarlyRuns, m.addRecords} {
		if err := add(ctx); err != nil {
			return s, err
		}
	}
	if s.EarlyEvents, err = m.admitEvents(ctx); err != nil {
		return s, err
	}
	if err := m.addLogs(ctx); err != nil {
		return s, err
	}
	m.move.Finished = true
	return s, m.ledger.SaveMove(ctx, m.shop.ID(), m.move)
}

// An entry is a record of one of the archive's buckets.
type entry struct {
	kv.Entry
	storedAt time.Time
}

func (m *mover) entries(bucket bus.Bucket) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for msg, err := range m.archive.Messages(m.part, bucket.Stream()) {
			if err != nil {
				yield(entry{}, err)
				return
			}
			key := strings.TrimPrefix(msg.Subject, bucket.Subject(""))
			if !yield(entry{kv.Entry{Key: key, Value: msg.Data, Revision: msg.Sequence}, msg.Time}, nil) {
				return
			}
		}
	}
}
