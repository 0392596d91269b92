package backup

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/motlan/motlan/internal/store/kv"
)

const (
	// version is that of a whole backup's layout. A release that knows only that one refuses a shop's file.
	version     = 1
	shopVersion = 2
	// maxLine holds the largest message that NATS stores, in base64.
	maxLine = 48 << 20
)

// A backup is JSON lines in gzip, whose checksum and length cover all of it: a head; for each stream its name
// and then its messages; and last each stream's streamInfo, which is only known by then.
type line struct {
	Head    *head        `json:"motlan_backup,omitempty"`
	Stream  string       `json:"stream,omitempty"`
	Message *message     `json:"message,omitempty"`
	Streams []streamInfo `json:"outlines,omitempty"`
}

type head struct {
	Version int `json:"version"`
	// Format is that of the stored records.
	Format  int       `json:"format"`
	TakenAt time.Time `json:"taken_at"`
	// Shop is the id of the one shop that the file holds, if it is not a whole backup.
	Shop string `json:"shop,omitempty"`
}

var (
	errForeign = errors.New("this is not a file that `motlan backup` wrote")
	errDamaged = errors.New("the backup is cut short or damaged; copy it again, or use another")
	errNewer   = errors.New("a newer Motlan wrote this backup; upgrade this one")
)

// A reader reads a backup line by line, and holds the current line.
type reader struct {
	line
	head    head
	scanner *bufio.Scanner
}

// newReader checks the head, and moves to the line after it.
func newReader(file io.ReadSeeker) (*reader, error) {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, errForeign
	}
	r := &reader{scanner: bufio.NewScanner(text)}
	r.scanner.Buffer(nil, maxLine)
	switch err := r.next(); {
	case err != nil && r.scanner.Err() != nil:
		return nil, err
	case err != nil || r.Head == nil:
		return nil, errForeign
	case r.Head.Version > shopVersion || r.Head.Format > kv.Format:
		return nil, errNewer
	}
	r.head = *r.Head
	return r, r.next()
}

// readerAt returns a reader whose current line is the name of a stream.
func readerAt(file io.ReadSeeker, stream string) (*reader, error) {
	r, err := newReader(file)
	for err == nil && r.Stream != stream {
		err = r.next()
	}
	return r, err
}

func (r *reader) next() error {
	r.line = line{}
	if !r.scanner.Scan() || json.Unmarshal(r.scanner.Bytes(), &r.line) != nil {
		return errDamaged
	}
	return nil
}

// messages reads the messages of the stream that the current line names, and stops on the line after them.
func (r *reader) messages() iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		for {
			if err := r.next(); err != nil {
				yield(message{}, err)
				return
			}
			if r.Message == nil || !yield(*r.Message, nil) {
				return
			}
		}
	}
}

// contents is what a reading of the whole file has shown.
type contents struct {
	head
	infos []streamInfo
	// largest is the size of the largest message.
	largest int
}

// verify reads a backup to its checksum.
func verify(file io.ReadSeeker) (contents, error) {
	r, err := newReader(file)
	if err != nil {
		return contents{}, err
	}
	c, streams := contents{head: r.head}, 0
	for ; r.Stream != ""; streams++ {
		for m, err := range r.messages() {
			if err != nil {
				return c, err
			}
			c.largest = max(c.largest, len(m.Header)+len(m.Data))
		}
	}
	if c.infos = r.Streams; streams == 0 || len(c.infos) != streams || r.scanner.Scan() {
		return c, errDamaged
	}
	if err := r.scanner.Err(); err != nil {
		return c, fmt.Errorf("%w (%w)", errDamaged, err)
	}
	return c, nil
}
