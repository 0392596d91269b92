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
type sequences struct{ file *os.File }

func newSequences() (*sequences, error) {
	file, err := os.CreateTemp("", "motlan-sequences-*")
	return &sequences{file}, err
}

func (s *sequences) close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }

func (s *sequences) set(old, here uint64) error {
	_, err := s.file.WriteAt(binary.BigEndian.AppendUint64(nil, here), int64(old)*8)
	return err
}

// get returns 0 for an event that has not been moved.
func (s *sequences) get(old uint64) (uint64, error) {
	var here [8]byte
	if old&gone != 0 {
		return 0, nil
	}
	if _, err := s.file.ReadAt(here[:], int64(old)*8); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	return binary.BigEndian.Uint64(here[:]), nil
}
