package group

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/kv"
)

// A redoLog keeps the ledger's batch in flight, for a start after a power cut.
//
// While nats-server (2.15.3) commits a batch, it may compact the replaced revisions off the disk before it has synced
// the new ones. A power cut between the two would erase those runs, or bring older revisions back.
type redoLog struct {
	path   string
	prefix string // of a key's subject
	log    zerolog.Logger
	lines  bytes.Buffer

	mu sync.Mutex
	// hasLines says that the file has lines, and warned that the last attempt to add some failed.
	hasLines, warned bool
	// unsynced says that the file has been emptied since its last sync, and named that its folder has been synced.
	unsynced, named bool
}

// redoPath is inside the store, so that the two are moved and deleted together.
func redoPath(dataDir string) string { return filepath.Join(dataDir, "nats", "ledger.redo") }

// A change is one line of the log.
type change struct {
	Key      string `json:"key"`
	Replaces uint64 `json:"replaces"`
	Value    []byte `json:"value"`
	// Sum is unset before format 4.
	Sum uint32 `json:"sum,omitempty"`
}

func (c change) checksum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE(fmt.Append(nil, c.Key, " ", c.Replaces)), crc32.IEEETable, c.Value)
}

var errUnlogged = errors.New("the batch was not committed, since the redo log could not be written")

// around logs each batch while the server stages it. One goroutine uses the result, and calls clear.
func (r *redoLog) around(stage stager) stager {
	return func(msgs []*nats.Msg) committer {
		commit := stage(msgs)
		err := r.add(r.changesIn(msgs))
		if err != nil && !r.warned {
			r.log.Warn().Err(err).Msg("cannot write the ledger's redo log, so runs are stored one by one, which is slower")
		}
		if r.warned = err != nil; err != nil {
			return failing(fmt.Errorf("%w: %w", errUnlogged, err))
		}
		return commit
	}
}

// clear empties the log after each stored write. The server works in order, so it has finished every batch before that one,
// answered or not. A line that stayed could bring its run back after its trimming.
func (r *redoLog) clear() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.hasLines && os.Truncate(r.path, 0) == nil {
		r.hasLines, r.unsynced = false, true
	}
}

// settle syncs the last clear, unless the next batch has. Until then a power cut may bring the lines back, which
// does no harm while their runs are in the ledger.
func (r *redoLog) settle() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unsynced = r.unsynced && datadir.SyncFile(r.path) != nil
}

// Settle makes sure that no power cut brings back a batch that g has stored. Call it before removing a message.
func (g *Group) Settle() {
	if g != nil && g.redo != nil {
		g.redo.settle()
	}
}

// changesIn leaves out new keys, which replace nothing.
func (r *redoLog) changesIn(msgs []*nats.Msg) (changes []change) {
	for _, msg := range msgs {
		if replaces, _ := strconv.ParseUint(msg.Header.Get(jetstream.ExpectedLastSubjSeqHeader), 10, 64); replaces > 0 {
			c := change{Key: strings.TrimPrefix(msg.Subject, r.prefix), Replaces: replaces, Value: msg.Data}
			c.Sum = c.checksum()
			changes = append(changes, c)
		}
	}
	return changes
}

func (r *redoLog) add(changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	file, err := r.open()
	if err != nil {
		return err
	}
	defer file.Close()
	r.hasLines = true
	r.lines.Reset()
	r.lines.WriteByte('\n') // ends whatever a failed write left
	for _, c := range changes {
		if err := json.NewEncoder(&r.lines).Encode(c); err != nil {
			return err
		}
	}
	_, err = r.lines.WriteTo(file)
	err = errors.Join(err, file.Sync())
	r.unsynced = r.unsynced && err != nil
	return err
}

// open syncs the file's name the first time, and whenever it has had to create the file.
func (r *redoLog) open() (*os.File, error) {
	if r.named {
		if file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND, 0); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	err = datadir.SyncFolder(filepath.Dir(r.path))
	if r.named = err == nil; err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Redone returns, by key, the revisions that the next Redo will replace if a power cut has erased them.
func Redone(dataDir string) (map[string]uint64, error) {
	data, err := os.ReadFile(redoPath(dataDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	revisions := map[string]uint64{}
	for key, c := range newestChanges(data) {
		revisions[key] = c.Replaces
	}
	return revisions, nil
}

// Redo stores again each run of a batch that a crash left in the log. Call it before the server
// listens, so that nobody else uses the ledger. openLedger is called only if the log has lines. If it fails,
// the log is left as it is.
func Redo(ctx context.Context, dataDir string, openLedger func(context.Context) (kv.Store, error), log zerolog.Logger) error {
	path := redoPath(dataDir)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	runs, err := openLedger(ctx)
	if err != nil {
		return err
	}
	intact, err := reapply(ctx, runs, newestChanges(data), log)
	if err != nil {
		return fmt.Errorf("%w; check that data_dir is writable and has room", err)
	}
	// After a kill -9 these may be in the system's cache alone, and after a power cut the index may be ahead of them.
	for _, entry := range intact {
		if _, err := runs.Swap(ctx, entry.Key, entry.Value, entry.Revision); err != nil {
			log.Warn().Err(err).Msg("cannot write to the ledger")
			break // Motlan must start even on a full disk
		}
	}
	return datadir.Truncate(path, 0)
}

// reapply applies the changes whose runs have fallen behind the revisions that they replaced, and returns the other runs.
func reapply(ctx context.Context, runs kv.Store, changes map[string]change, log zerolog.Logger) (intact []kv.Entry, _ error) {
	for _, c := range changes {
		found, err := runs.Get(ctx, c.Key)
		if err != nil && !errors.Is(err, kv.ErrNotFound) {
			return nil, err
		}
		if found.Revision >= c.Replaces {
			intact = append(intact, found)
			continue
		}
		if _, err := runs.Swap(ctx, c.Key, c.Value, found.Revision); err != nil {
			return nil, err
		}
		log.Info().Str("key", c.Key).Msg("finished a change to the ledger that a power cut had interrupted")
	}
	return intact, nil
}

// newestChanges has one change for each key. An incomplete line belongs to a batch that was never committed.
// If the ledger needed a line that is damaged, the check of the store finds that run lost.
func newestChanges(log []byte) map[string]change {
	newest := map[string]change{}
	for line := range bytes.Lines(log) {
		var c change
		if json.Unmarshal(line, &c) == nil && (c.Sum == 0 || c.Sum == c.checksum()) && c.Replaces > newest[c.Key].Replaces {
			newest[c.Key] = c
		}
	}
	return newest
}
