package move

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// gone is set in the sequence of an event that was trimmed before the move. No stream gets so far, and 0 would say that
// the record came from a platform's list.
const gone = 1 << 52

// sequences maps an event's old sequence to its new one. It is a sparse file, so that memory does not grow with the store.
type sequences struct {
	file *os.File
	// kept has the few whose old sequence is itself from a move, and too large for the file.
	kept map[uint64]uint64
}

func newSequences() (*sequences, error) {
	file, err := os.CreateTemp("", "motlan-sequences-*")
	return &sequences{file, map[uint64]uint64{}}, err
}

func (s *sequences) close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }

func (s *sequences) set(old, here uint64) error {
	if old&gone != 0 {
		s.kept[old] = here
		return nil
	}
	_, err := s.file.WriteAt(binary.BigEndian.AppendUint64(nil, here), int64(old)*8)
	return err
}

// get returns 0 for an event that has not been moved.
func (s *sequences) get(old uint64) (uint64, error) {
	var here [8]byte
	if old&gone != 0 {
		return s.kept[old], nil
	}
	if _, err := s.file.ReadAt(here[:], int64(old)*8); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	return binary.BigEndian.Uint64(here[:]), nil
}
