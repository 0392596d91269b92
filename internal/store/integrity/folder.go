package integrity

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/store/datadir"
)

// A folder holds one stream's files.
type folder struct{ stream, path string }

func streamsPath(dataDir string) string {
	return filepath.Join(dataDir, "nats", "jetstream", "$G", "streams")
}

func folderOf(dataDir, stream string) folder {
	return folder{stream, filepath.Join(streamsPath(dataDir), stream)}
}

func (f folder) exists() bool {
	_, err := os.Stat(f.path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (f folder) blockPath(number int) string {
	return filepath.Join(f.path, "msgs", fmt.Sprint(number, ".blk"))
}

// blocksAfter lists the numbers of the blocks after one, in order.
func (f folder) blocksAfter(after int) (numbers []int, _ error) {
	files, err := os.ReadDir(filepath.Join(f.path, "msgs"))
	for _, file := range files {
		name, isBlock := strings.CutSuffix(file.Name(), ".blk")
		if number, err := strconv.Atoi(name); isBlock && err == nil && number > after {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, ignoreAbsent(err)
}

// scan visits the stream's sound records in order, and calls skipped at each stretch of other bytes.
// The server may be running: a key that it moves out of one block is met in a later one.
func (f folder) scan(ctx context.Context, visit func(block int, r record), skipped func(block int)) error {
	var buffer []byte
	for done := 0; ; {
		numbers, err := f.blocksAfter(done)
		if err != nil || len(numbers) == 0 {
			return err
		}
		for _, done = range numbers {
			buffer, err = readBlock(f.blockPath(done), buffer)
			if err = errors.Join(ignoreAbsent(err), ctx.Err()); err != nil {
				return err
			}
			eachRecord(buffer, blockChecksum(f.stream, done), func(r record) { visit(done, r) }, func() { skipped(done) })
		}
	}
}

// forgetIndex makes the server read the blocks. It trusts the index that a clean stop leaves, and checks nothing.
func (f folder) forgetIndex() error { return removeSynced(filepath.Join(f.path, "msgs", "index.db")) }

// keepSoundRecords writes a block again without its other bytes.
func (f folder) keepSoundRecords(number int) error {
	data, err := readBlock(f.blockPath(number), nil)
	if err != nil {
		return err
	}
	var sound []byte
	eachRecord(data, blockChecksum(f.stream, number), func(r record) { sound = append(sound, r.raw...) }, func() {})
	switch {
	case len(sound) == 0:
		return removeSynced(f.blockPath(number))
	case string(sound) == string(data[:len(sound)]): // needs no room, so a start works on a full disk
		return datadir.Truncate(f.blockPath(number), int64(len(sound)))
	}
	return datadir.Replace(f.blockPath(number), sound)
}

// continueAfter makes the stream's next message come after a sequence. Runs and consumers name the lost ones.
func (f folder) continueAfter(sequence uint64) error {
	numbers, err := f.blocksAfter(0)
	if err != nil {
		return err
	}
	next := slices.Max(append(numbers, 0)) + 1
	return datadir.Replace(f.blockPath(next), tombstone(sequence, blockChecksum(f.stream, next)))
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func removeSynced(path string) error {
	if err := os.Remove(path); err != nil {
		return ignoreAbsent(err)
	}
	return datadir.SyncFolder(filepath.Dir(path))
}
