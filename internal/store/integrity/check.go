// Package integrity finds what the embedded server's files have lost, and leaves them so that the server reads all
// that is left.
//
// The server cannot be relied on for either. After a clean stop it checks nothing. After a crash it cuts a block at
// the first bad record, just as it does for a torn write. And it cannot miss a file. So this package reads the blocks
// itself, and compares them with marks that it keeps apart from the store.
package integrity

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Store is the files of an embedded server.
type Store struct {
	DataDir string
	Streams []Stream
	// Redone has the sequences that the redo log will replace, by their subjects' fingerprints. A power cut may
	// have taken those, and that is no loss.
	Redone map[uint64]uint64
}

// HasFolder reports whether any files of a stream may be left.
func (s Store) HasFolder(stream string) bool { return folderOf(s.DataDir, stream).exists() }

// An examination is what a reading of the whole store has shown.
type examination struct {
	reading
	surveys []*survey
	damage  []*pb.Damage
}

// examine leaves a newer release's store unread.
func (s Store) examine(ctx context.Context) (e examination, err error) {
	if e.reading, err = readJournal(journalPath(s.DataDir), s.Streams); err != nil || e.format > kv.Format {
		return e, err
	}
	for _, m := range inOrder(e.marks) {
		found, err := takeSurvey(ctx, folderOf(s.DataDir, m.Name), m.Kind, m.syncedThrough())
		if err != nil {
			return e, err
		}
		damage, err := found.describe(ctx, m, found.lacks(m, m.last, s.Redone), e.complete)
		if err != nil {
			return e, err
		} else if damage != nil {
			e.damage = append(e.damage, damage)
		}
		found.keys, e.surveys = nil, append(e.surveys, found)
	}
	return e, nil
}

// Examine returns what a stopped store has lost and META does not have yet, or nil. It changes nothing.
func (s Store) Examine(ctx context.Context) (*pb.Loss, error) {
	e, err := s.examine(ctx)
	if err != nil {
		return nil, err
	}
	return s.pendingWith(e.damage)
}

// Check examines the store before the server starts, and mends its files. What is lost is stored first, since the
// mended files no longer show all of it.
func (s Store) Check(ctx context.Context, log zerolog.Logger) (*Marks, error) {
	e, err := s.examine(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot read the store: %w; check the disk, and that Motlan's user owns data_dir", err)
	}
	marks := newMarks(s, e.marks, log)
	if e.format > kv.Format {
		return marks, nil
	}
	if marks.pending, err = s.keepPending(e.damage); err == nil {
		marks.copies, err = s.mend(e, log)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot mend the store: %w; check that data_dir is writable and has room, "+
			"or move it aside and run `motlan restore`", err)
	}
	return marks, nil
}

func (s Store) mend(e examination, log zerolog.Logger) (copies, error) {
	last := map[string]uint64{}
	for _, found := range e.surveys {
		m := e.marks[found.stream]
		last[m.Name] = max(found.last, m.last)
		if err := found.mend(m, damageTo(e.damage, m.Name) != nil); err != nil {
			return nil, err
		}
	}
	saved, err := readCopies(s.DataDir)
	if err != nil {
		return nil, err
	}
	return saved, saved.mend(s.DataDir, s.Streams, last, log)
}

func (s *survey) mend(m *mark, damaged bool) (err error) {
	if behind := s.last < m.last; damaged || behind || len(s.unsound) > 0 {
		if err := s.forgetIndex(); err != nil {
			return err
		}
		for _, block := range s.unsound {
			err = errors.Join(err, s.keepSoundRecords(block))
		}
		if behind && err == nil {
			err = s.continueAfter(m.last)
		}
	}
	if !m.known { // any block may have records that no mark has covered
		s.unsynced, _ = s.blocksAfter(0)
	}
	for _, block := range s.unsynced { // after a kill -9 a batch may be in the system's cache alone
		err = errors.Join(err, ignoreAbsent(datadir.SyncFile(s.blockPath(block))))
	}
	return err
}

func damageTo(damage []*pb.Damage, stream string) *pb.Damage {
	for _, d := range damage {
		if d.Stream == stream {
			return d
		}
	}
	return nil
}

// DamageTo returns what a stream has lost, or nil. loss may be nil.
func DamageTo(loss *pb.Loss, stream string) *pb.Damage { return damageTo(loss.GetStreams(), stream) }

func (s Store) pendingPath() string { return filepath.Join(marksPath(s.DataDir), "loss.json") }

// pendingWith returns the loss that waits for META, with more damage. It is nil if there is neither.
func (s Store) pendingWith(damage []*pb.Damage) (*pb.Loss, error) {
	loss := new(pb.Loss)
	data, err := os.ReadFile(s.pendingPath())
	if err == nil {
		err = kv.Unmarshal(data, loss)
	}
	if err = ignoreAbsent(err); err != nil {
		return nil, fmt.Errorf("%s: %w", s.pendingPath(), err)
	}
	for _, d := range damage {
		Merge(loss, d)
	}
	if loss.FoundAt == nil {
		loss.FoundAt = timestamppb.Now()
	}
	if len(loss.Streams) == 0 {
		return nil, nil
	}
	return loss, nil
}

func (s Store) keepPending(damage []*pb.Damage) (*pb.Loss, error) {
	loss, err := s.pendingWith(damage)
	if err != nil || len(damage) == 0 {
		return loss, err
	}
	data, err := kv.Marshal(loss)
	if err != nil {
		return nil, err
	}
	return loss, datadir.Replace(s.pendingPath(), data)
}

// Forget removes the marks of a store that is about to be replaced.
func Forget(dataDir string) error {
	if err := os.RemoveAll(marksPath(dataDir)); err != nil {
		return err
	}
	return ignoreAbsent(datadir.SyncFolder(dataDir))
}
