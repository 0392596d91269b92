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
