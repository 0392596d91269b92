package integrity

import (
	"context"
	"hash"

	"github.com/motlan/motlan/internal/store/datadir"
)

// Wipe takes the headers and the data out of a stopped stream's records that are no longer messages. The server leaves
// those in its blocks until it happens to compact them.
//
// Each keeps its sequence, time and subject, so the server and the marks find what they would after a crash.
func Wipe(ctx context.Context, dataDir, stream string, isGone func(sequence uint64) bool) error {
	f := folderOf(dataDir, stream)
	numbers, err := f.blocksAfter(0)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f.wipeBlock(number, isGone); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) wipeBlock(number int, isGone func(sequence uint64) bool) error {
	data, err := readBlock(f.blockPath(number), nil)
	if err != nil {
		return err
	}
	wiped, sum := make([]byte, 0, len(data)), blockChecksum(f.stream, number)
	eachRecord(data, sum, func(r record) {
		if r.isMessage && isGone(r.sequence) {
			r.raw = r.emptied(sum)
		}
		wiped = append(wiped, r.raw...)
	}, func() {})
	if len(wiped) == len(data) {
		return nil
	}
	if err := f.forgetIndex(); err != nil { // it has each block's size
		return err
	}
	return datadir.Replace(f.blockPath(number), wiped)
}

// emptied returns the record with no header and no data.
func (r record) emptied(sum hash.Hash64) []byte {
	raw := le.AppendUint32(nil, uint32(headSize+len(r.subject)+checksumSize))
	raw = append(raw, r.raw[4:headSize+len(r.subject)]...)
	sum.Reset()
	sum.Write(raw[4:20])
	sum.Write(r.subject)
	return sum.Sum(raw)
}
