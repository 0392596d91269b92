// Package backup copies an installation to a file while it serves, and makes an installation from such a file.
package backup

import (
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/embedded"
	"github.com/motlan/motlan/internal/store/kv"
)

// A Receipt says what a backup holds: all that was acknowledged before TakenAt.
type Receipt struct {
	TakenAt time.Time `json:"taken_at"`
	Events  int       `json:"events"`
}

// Print writes the receipt for a person.
func (r Receipt) Print(out io.Writer) {
	fmt.Fprintf(out, "Backed up all that was accepted by %s: %s. Keep motlan.yaml and .env too.\n",
		r.TakenAt.Local().Format(time.RFC3339), english.Plural(r.Events, "event", ""))
}

// Save writes a backup that only its owner can read. A file already at path stays until the new one is whole.
func Save(ctx context.Context, c *config.Config, path string, log zerolog.Logger) (Receipt, error) {
	if existing, err := os.Stat(path); err == nil && !existing.Mode().IsRegular() {
		return Receipt{}, fmt.Errorf("%s is not a plain file; name a file, or - for standard output", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return Receipt{}, err
	}
	defer os.Remove(file.Name())
	receipt, err := Write(ctx, c, file, log)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return receipt, err
	}
	return receipt, os.Rename(file.Name(), path)
}

// Write streams a backup of the installation, whether or not it is serving.
func Write(ctx context.Context, c *config.Config, w io.Writer, log zerolog.Logger) (Receipt, error) {
	b, leave, err := visit(c, log)
	if err != nil {
		return Receipt{}, err
	}
	defer leave()
	packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // fails only for a wrong level
	receipt, err := export(ctx, b, json.NewEncoder(packed))
	if err != nil {
		return receipt, err
	}
	return receipt, packed.Close()
}

// visit joins the embedded server of a process that is serving, or else does as occupy.
func visit(c *config.Config, log zerolog.Logger) (_ *bus.Bus, leave func(), err error) {
	if c.NATS.URL != "" {
		return occupy(c, log)
	}
	serving := *c
	if serving.NATS.URL, err = embedded.URL(c.Server.DataDir); err != nil {
		return nil, nil, err
	}
	b, leave, err := occupy(c, log)
	if errors.Is(err, datadir.ErrInUse) {
		return occupy(&serving, log)
	}
	return b, leave, err
}

// occupy connects to an outside server, or takes data_dir and starts the embedded one on a port of its own.
func occupy(c *config.Config, log zerolog.Logger) (_ *bus.Bus, leave func(), err error) {
	private, unlock := *c, func() error { return nil }
	if c.NATS.URL == "" {
		private.NATS.Listen = "127.0.0.1:0"
		if unlock, err = datadir.Lock(c.Server.DataDir); err != nil {
			return nil, nil, err
		}
	}
	b, err := bus.Connect(&private, log)
	if err != nil {
		return nil, nil, errors.Join(err, unlock())
	}
	return b, func() { b.Close(); _ = unlock() }, nil
}

// export copies against the flow of work: the consumers' places, then the streams, then the buckets. So whatever
// a consumer is shown to have finished is in the ledger, and at worst an event is classified once more.
func export(ctx context.Context, b *bus.Bus, out *json.Encoder) (receipt Receipt, err error) {
	found, err := findWholeStore(ctx, b)
	if err != nil {
		return receipt, err
	}
	receipt.TakenAt = b.Now()
	var outlines []Outline
	for _, name := range durableStreams(b) {
		if found[name] != nil { // else it came with a release that has not started yet
			cursors, err := listConsumers(ctx, b, name)
			if err != nil {
				return receipt, fmt.Errorf("cannot list the consumers of %s: %w", name, err)
			}
			outlines = append(outlines, Outline{Name: name, Cursors: cursors})
		}
	}
	if err := out.Encode(line{Head: &head{version, kv.Format, receipt.TakenAt}}); err != nil {
		return receipt, err
	}
	for i := range outlines {
		count, err := exportStream(ctx, b, &outlines[i], out)
		if err != nil {
			return receipt, fmt.Errorf("cannot copy the stream %s: %w", outlines[i].Name, err)
		}
		if outlines[i].Name == bus.Events {
			receipt.Events = count
		}
	}
	// The ledger may name events that came after theirs were copied. Those sequences must never be used again.
	if found, err = findWholeStore(ctx, b); err != nil {
		return receipt, err
	}
	for i, outline := range outlines {
		if now := found[outline.Name]; now != nil {
			outlines[i].Last = max(outline.Last, now.State.LastSeq)
		}
	}
	return receipt, out.Encode(line{Outlines: outlines})
}

func exportStream(ctx context.Context, b *bus.Bus, outline *Outline, out *json.Encoder) (count int, err error) {
	if err := out.Encode(line{Stream: outline.Name}); err != nil {
		return 0, err
	}
	err = walk(ctx, b, outline.Name, func(m Message) error {
		outline.First, outline.Last = cmp.Or(outline.First, m.Sequence), m.Sequence
		count++
		return out.Encode(line{Message: &m})
	})
	return count, err
}
