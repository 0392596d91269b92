package integrity

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/minio/highwayhash"
)

// A block is a file of records, as nats-server 2.15 writes them. All numbers are little-endian:
//
//	length (4)  sequence (8)  time (8)  subject's length (2)  subject  [header's length (4)  header]  data  checksum (8)
//
// The checksum leaves out the three lengths.
const (
	headSize     = 22
	checksumSize = 8
	hasHeaderBit = 1 << 31 // in the length
	erasedBit    = 1 << 63 // in the sequence
	tombstoneBit = 1 << 62
	sectorSize   = 4096
)

var le = binary.LittleEndian

// A record is a message, or else only says that its sequence has been used.
type record struct {
	sequence  uint64
	unixNano  int64
	subject   []byte
	isMessage bool
	// raw is the whole record, in its block's buffer.
	raw []byte
}

// checksumFor returns the server's keyed hash.
func checksumFor(name string) hash.Hash64 {
	key := sha256.Sum256([]byte(name))
	sum, _ := highwayhash.New64(key[:]) // fails only for a key of another length
	return sum
}

func blockChecksum(stream string, number int) hash.Hash64 {
	return checksumFor(fmt.Sprint(stream, "-", number))
}

// parseRecord reads the record at the start of data, if a sound one is there.
func parseRecord(data []byte, sum hash.Hash64) (r record, sound bool) {
	if len(data) < headSize+checksumSize {
		return r, false
	}
	length, subjectEnd := int(le.Uint32(data)&^hasHeaderBit), headSize+int(le.Uint16(data[20:]))
	if length > len(data) || subjectEnd+checksumSize > length {
		return r, false
	}
	body := data[subjectEnd : length-checksumSize]
	if le.Uint32(data)&hasHeaderBit != 0 {
		if len(body) < 4 || uint64(le.Uint32(body)) > uint64(len(body)-4) {
			return r, false
		}
		headerSize := le.Uint32(body)
		if body = body[4:]; !bytes.HasSuffix(body[:headerSize], []byte("\r\n\r\n")) {
			return r, false
		}
	}
	sum.Reset()
	sum.Write(data[4:20])
	sum.Write(data[headSize:subjectEnd])
	sum.Write(body)
	sequence := le.Uint64(data[4:])
	return record{
		sequence: sequence &^ (erasedBit | tombstoneBit), unixNano: int64(le.Uint64(data[12:])), subject: data[headSize:subjectEnd],
		isMessage: sequence != 0 && sequence&(erasedBit|tombstoneBit) == 0, raw: data[:length],
	}, sum.Sum64() == le.Uint64(data[length-checksumSize:])
}

// eachRecord visits a block's sound records, and calls skipped where it passes over other bytes.
// The server would drop all that follows those.
func eachRecord(data []byte, sum hash.Hash64, visit func(record), skipped func()) {
	for skipping := false; len(data) > 0; {
		r, sound := parseRecord(data, sum)
		// Text reads as a length of hundreds of megabytes, so the search seldom needs a checksum.
		if !sound {
			if !skipping {
				skipped()
			}
			data, skipping = data[1:], true
			continue
		}
		visit(r)
		data, skipping = data[len(r.raw):], false
	}
}

// tombstone is the record by which the server remembers a sequence that has no message.
func tombstone(sequence uint64, sum hash.Hash64) []byte {
	raw := le.AppendUint32(nil, headSize+checksumSize)
	raw = le.AppendUint64(raw, sequence|tombstoneBit)
	raw = le.AppendUint64(raw, uint64(time.Now().UnixNano()))
	sum.Reset()
	sum.Write(raw[4:20])
	return sum.Sum(le.AppendUint16(raw, 0))
}

// readBlock reads a file into buffer, or into a larger one. A sector that the disk cannot read comes back as zeros.
func readBlock(path string, buffer []byte) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return buffer[:0], err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return buffer[:0], err
	}
	if size := int(info.Size()); size > cap(buffer) {
		buffer = make([]byte, size)
	} else {
		buffer = buffer[:size]
	}
	return readPastBadSectors(file, buffer)
}

func readPastBadSectors(file io.ReaderAt, buffer []byte) ([]byte, error) {
	for at := 0; at < len(buffer); {
		n, err := file.ReadAt(buffer[at:], int64(at))
		switch at += n; {
		case errors.Is(err, io.EOF):
			return buffer[:at], nil
		case errors.Is(err, syscall.EIO):
			next := min(len(buffer), (at/sectorSize+1)*sectorSize)
			clear(buffer[at:next])
			at = next
		case err != nil:
			return buffer[:0], err
		}
	}
	return buffer, nil
}
