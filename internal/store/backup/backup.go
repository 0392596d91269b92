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

// Save writes a backup that only its owner can read. A file already at path stays until the new one is synced, and has
// been read back whole.
func Save(path string, write func(io.Writer) (Receipt, error)) (Receipt, error) {
	if existing, err := os.Stat(path); err == nil && !existing.Mode().IsRegular() {
		return Receipt{}, fmt.Errorf("%s is not a plain file; name a file, or - for standard output", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return Receipt{}, err
	}
	defer os.Remove(file.Name())
	receipt, err := write(file)
	if err = cmp.Or(err, file.Sync()); err == nil {
		_, err = verify(file)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return receipt, err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return receipt, err
	}
	return receipt, datadir.SyncFolder(filepath.Dir(path))
}

// Write streams a backup of the installation, whether or not it is serving.
func Write(ctx context.Context, c *config.Config, w io.Writer, log zerolog.Logger) (Receipt, error) {
	b, disconnect, err := Reach(c, log, bus.Connect)
	if err != nil {
		return Receipt{}, err
	}
	defer disconnect()
	return write(ctx, b, nil, w)
}

// write leaves out what is not the shop's, unless that is nil.
func write(ctx context.Context, b *bus.Bus, shop *Shop, w io.Writer) (Receipt, error) {
	packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // fails only for a wrong level
	receipt, err := export(ctx, b, shop, json.NewEncoder(packed))
	if err != nil {
		return receipt, err
	}
	return receipt, packed.Close()
}

// A Dialer is bus.Connect, or bus.Open with a context.
type Dialer func(*config.Config, zerolog.Logger) (*bus.Bus, error)

// Reach uses the running server if there is one, and otherwise opens the store itself.
func Reach(c *config.Config, log zerolog.Logger, dial Dialer) (_ *bus.Bus, disconnect func(), err error) {
	if c.NATS.URL != "" {
		return openStore(c, log, dial)
	}
	serving := *c
	if serving.NATS.URL, err = embedded.URL(c.Server.DataDir); err != nil {
		return nil, nil, err
	}
	b, disconnect, err := openStore(c, log, dial)
	if errors.Is(err, datadir.ErrInUse) {
		return openStore(&serving, log, dial)
	}
	return b, disconnect, err
}

// openStore connects to an outside server, or takes data_dir and starts the embedded one on a port of its own.
func openStore(c *config.Config, log zerolog.Logger, dial Dialer) (_ *bus.Bus, disconnect func(), err error) {
	private, release := *c, func() error { return nil }
	if c.NATS.URL == "" {
		private.NATS.Listen = "127.0.0.1:0"
		unlock, err := datadir.Lock(c.Server.DataDir)
		if err != nil {
			return nil, nil, err
		}
		release = func() error { return errors.Join(datadir.HandOver(c.Server.DataDir), unlock()) }
	}
	b, err := dial(&private, log)
	if err != nil {
		return nil, nil, errors.Join(err, release())
	}
	return b, func() {
		b.Close()
		if err := release(); err != nil {
			log.Error().Err(err).Msg("cannot give data_dir's files to its owner; run chown -R on it")
		}
	}, nil
}

// export copies the consumers' positions first, then the streams, then the buckets. So whatever a consumer
// has finished according to the backup is in its ledger, and at worst an event is classified once more.
func export(ctx context.Context, b *bus.Bus, shop *Shop, out *json.Encoder) (receipt Receipt, err error) {
	found, err := findWholeStore(ctx, b)
	if err != nil {
		return receipt, err
	}
	receipt.TakenAt = b.Now()
	var infos []streamInfo
	for _, name := range durableStreams(b) {
		if found[name] != nil { // else it came with a release that has not started yet
			cursors, err := listConsumers(ctx, b, name)
			if err != nil {
				return receipt, fmt.Errorf("cannot list the consumers of %s: %w", name, err)
			}
			infos = append(infos, streamInfo{Name: name, Cursors: shop.cursors(cursors)})
		}
	}
	if err := out.Encode(line{Head: shop.head(receipt.TakenAt)}); err != nil {
		return receipt, err
	}
	for i := range infos {
		count, err := exportStream(ctx, b, shop, &infos[i], out)
		if err != nil {
			return receipt, fmt.Errorf("cannot copy the stream %s: %w", infos[i].Name, err)
		}
		if infos[i].Name == bus.Events {
			receipt.Events = count
		}
	}
	// The ledger may name events that came after theirs were copied. Those sequences must never be used again.
	if found, err = findWholeStore(ctx, b); err != nil {
		return receipt, err
	}
	for i, info := range infos {
		if now := found[info.Name]; now != nil {
			infos[i].Last = max(info.Last, now.State.LastSeq)
		}
	}
	return receipt, out.Encode(line{Streams: infos})
}

func exportStream(ctx context.Context, b *bus.Bus, shop *Shop, info *streamInfo, out *json.Encoder) (count int, err error) {
	if err := out.Encode(line{Stream: info.Name}); err != nil {
		return 0, err
	}
	err = walk(ctx, b, info.Name, func(m message) error {
		if kept, err := shop.narrow(&m); err != nil || !kept {
			return err
		}
		info.First, info.Last = cmp.Or(info.First, m.Sequence), m.Sequence
		count++
		return out.Encode(line{Message: &m})
	})
	return count, err
}
