package integrity

import (
	"bytes"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"

	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/kv"
)

// The journal is a file of entries of one size, so that damage to one leaves the others readable:
//
//	op (1)  stream's tag (3)  a (8)  b (8)  checksum (4)
const entrySize = 24

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func tagOf(stream string) uint32 { return uint32(Fingerprint(stream)) &^ 0xff }

func (e entry) appendTo(data []byte, tag uint32) []byte {
	data = le.AppendUint64(le.AppendUint64(le.AppendUint32(data, tag|uint32(e.op)), e.a), e.b)
	return le.AppendUint32(data, crc32.Checksum(data[len(data)-(entrySize-4):], castagnoli))
}

func parseEntry(data []byte) (e entry, tag uint32, sound bool) {
	if len(data) < entrySize || le.Uint32(data[entrySize-4:]) != crc32.Checksum(data[:entrySize-4], castagnoli) {
		return e, 0, false
	}
	return entry{op(data[0]), le.Uint64(data[4:]), le.Uint64(data[12:])}, le.Uint32(data) &^ 0xff, true
}

// bootID differs after each start of the system. It is 0 where the system does not say.
func bootID() uint64 {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return 0
	}
	return Fingerprint(bytes.TrimSpace(id))
}

// A reading is what a journal says.
type reading struct {
	marks  map[string]*mark
	format uint64
	// complete says that no entry is missing: none is damaged, and no power cut can have taken the newest.
	complete bool
}

func readJournal(path string, streams []Stream) (reading, error) {
	r, byTag := reading{marks: map[string]*mark{}}, map[uint32]*mark{}
	for _, s := range streams {
		r.marks[s.Name] = &mark{Stream: s, keys: map[uint64]uint64{}}
		byTag[tagOf(s.Name)] = r.marks[s.Name]
	}
	data, err := readBlock(path, nil)
	var sameBoot, closed, skipped, damaged bool
	for chunk := range slices.Chunk(data, entrySize) {
		e, tag, sound := parseEntry(chunk)
		switch closed = e.op == opClosed; {
		case !sound:
			skipped, damaged = true, true
		case skipped:
			// The entry that cannot be read may have been a removal, so nothing can be expected but the newest sequence.
			for _, m := range r.marks {
				m.apply(entry{op: opCleared})
			}
			skipped = false
			fallthrough
		default:
			if e.op == opFormat {
				r.format, sameBoot = e.a, e.b != 0 && e.b == bootID()
			} else if m := byTag[tag]; m != nil {
				m.apply(e)
			}
		}
	}
	r.complete = (sameBoot || closed) && !damaged
	return r, ignoreAbsent(err)
}

// A journal appends to its file without syncing. The system's cache outlasts a kill -9, and what a power cut takes
// only leaves the marks behind the store.
type journal struct {
	path string
	// file is nil while the file is behind the marks, since a write to it has failed.
	file    *os.File
	size    int64
	changed bool
	buffer  []byte
}

// rewrite replaces the file with the fewest entries that make the marks.
func (j *journal) rewrite(marks map[string]*mark) error {
	j.close()
	data := entry{opFormat, kv.Format, bootID()}.appendTo(nil, 0)
	for name, m := range marks {
		tag := tagOf(name)
		for e := range m.entries {
			data = e.appendTo(data, tag)
		}
	}
	if err := datadir.Replace(j.path, data); err != nil {
		return err
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY, 0)
	if err == nil {
		j.file, j.size = file, int64(len(data))
	}
	return err
}

// add reports whether the file has the entry. If not, the file is removed, which takes no room: it would claim
// to be complete, and might expect what is about to be removed.
func (j *journal) add(stream string, e entry) (added bool) {
	if j.file != nil {
		j.buffer = e.appendTo(j.buffer[:0], tagOf(stream))
		if _, err := j.file.WriteAt(j.buffer, j.size); err == nil {
			j.size, j.changed = j.size+entrySize, true
			return true
		}
	}
	j.abandon()
	return false
}

func (j *journal) abandon() {
	j.close()
	_ = removeSynced(j.path) // if this fails, so does every write to the store
}

// isInPlace reports whether the open file is still the one that a start would read.
func (j *journal) isInPlace() bool {
	if j.file == nil {
		return false
	}
	open, err := j.file.Stat()
	named, namedErr := os.Stat(j.path)
	return errors.Join(err, namedErr) == nil && os.SameFile(open, named) && named.Size() == j.size
}

func (j *journal) close() {
	if j.file != nil {
		_ = j.file.Close() // all that must be on the disk has been synced
		j.file = nil
	}
}

func marksPath(dataDir string) string   { return filepath.Join(dataDir, "marks") }
func journalPath(dataDir string) string { return filepath.Join(marksPath(dataDir), "journal") }
