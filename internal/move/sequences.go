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

// pageLength is how many consecutive old sequences share a page of the file.
const pageLength = 1 << 16

// sequences maps an event's old sequence to its new one. It is a sparse file, so that memory hardly grows with the store.
type sequences struct {
	file *os.File
	// pages has the place of each page in use. A sequence cannot be its own place: one that follows a move or the loss of
	// EVENTS is beyond the largest file that ext4 allows.
	pages map[uint64]int64
}

func newSequences() (*sequences, error) {
	file, err := os.CreateTemp("", "motlan-sequences-*")
	return &sequences{file, map[uint64]int64{}}, err
}

func (s *sequences) close() error { return errors.Join(s.file.Close(), os.Remove(s.file.Name())) }

func (s *sequences) offset(old uint64) (_ int64, hasPage bool) {
	page, hasPage := s.pages[old/pageLength]
	return (page*pageLength + int64(old%pageLength)) * 8, hasPage
}

func (s *sequences) set(old, here uint64) error {
	if _, hasPage := s.offset(old); !hasPage {
		next := int64(len(s.pages))
		s.pages[old/pageLength] = next
	}
	at, _ := s.offset(old)
	_, err := s.file.WriteAt(binary.BigEndian.AppendUint64(nil, here), at)
	return err
}

// get returns 0 for an event that has not been moved.
func (s *sequences) get(old uint64) (uint64, error) {
	at, hasPage := s.offset(old)
	if !hasPage {
		return 0, nil
	}
	var here [8]byte
	if _, err := s.file.ReadAt(here[:], at); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	return binary.BigEndian.Uint64(here[:]), nil
}
