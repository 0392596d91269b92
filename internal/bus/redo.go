package bus

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/kv"
)

// A redoLog keeps the ledger's batch in flight, for a start after a power cut.
//
// While nats-server (2.15.3) commits a batch, it may compact the replaced revisions off the disk before it has synced
// the new ones. A cut between the two would erase those runs, or bring older revisions back.
type redoLog struct {
	path  string
	size  int64
	lines bytes.Buffer
}

// A change is one line of the log.
type change struct {
	Key      string `json:"key"`
	Replaces uint64 `json:"replaces"`
	Value    []byte `json:"value"`
}

var errUnlogged = errors.New("the batch was not committed, since the redo log could not be written")

// around logs each batch while the server stages it. One goroutine uses the result.
func (r *redoLog) around(stage stager) stager {
	return func(msgs []*nats.Msg) committer {
		commit := stage(msgs)
		if err := r.add(changesIn(msgs)); err != nil {
			return failing(fmt.Errorf("%w: %w", errUnlogged, err))
		}
		return func() (uint64, error) {
			last, err := commit()
			// With no answer, the server may still be at it. It takes batches in order, so the next answer covers this one.
			if (err == nil || refusedWhole(err)) && r.size > 0 && os.Truncate(r.path, 0) == nil {
				r.size = 0
			}
			return last, err
		}
	}
}

// changesIn leaves out new keys, which replace nothing.
func changesIn(msgs []*nats.Msg) (changes []change) {
	for _, msg := range msgs {
		if replaces, _ := strconv.ParseUint(msg.Header.Get(jetstream.ExpectedLastSubjSeqHeader), 10, 64); replaces > 0 {
			changes = append(changes, change{strings.TrimPrefix(msg.Subject, Runs.Subject("")), replaces, msg.Data})
		}
	}
	return changes
}

func (r *redoLog) add(changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	r.lines.Reset()
	for _, c := range changes {
		if err := json.NewEncoder(&r.lines).Encode(c); err != nil {
			return err
		}
	}
	n, err := file.WriteAt(r.lines.Bytes(), r.size) // over whatever a failed write left
	if err = errors.Join(err, file.Sync()); err == nil {
		r.size += int64(n)
	}
	return err
}

// redo stores again the changes whose runs have fallen behind the revisions that they replaced.
// Nobody else may use the ledger yet.
func (b *Bus) redo(ctx context.Context, log zerolog.Logger) error {
	path := b.embedded.redoPath()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	runs, err := b.Store(ctx, Runs)
	if err != nil {
		return err
	}
	for _, c := range newestChanges(data) {
		found, err := runs.Get(ctx, c.Key)
		if err != nil && !errors.Is(err, kv.ErrNotFound) {
			return err
		}
		if found.Revision < c.Replaces {
			if _, err := runs.Swap(ctx, c.Key, c.Value, found.Revision); err != nil {
				return err
			}
			log.Info().Str("key", c.Key).Msg("finished a change to the ledger that a power cut had torn")
		}
	}
	return os.Truncate(path, 0)
}

// newestChanges has one change for each key. A torn line is of a batch that was never committed.
func newestChanges(log []byte) map[string]change {
	newest := map[string]change{}
	for line := range bytes.Lines(log) {
		var c change
		if json.Unmarshal(line, &c) == nil && c.Replaces > newest[c.Key].Replaces {
			newest[c.Key] = c
		}
	}
	return newest
}
