package app

import (
	"context"
	"os"
	"path/filepath"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/index"
)

// A wiper has the embedded store's files rewritten after an erasure. That needs a stop, so its request is a file,
// which every start looks for.
type wiper struct {
	dataDir   string
	requested chan struct{}
}

func (w wiper) path() string { return filepath.Join(w.dataDir, "wipe.due") }

// Request stores that a wipe is due, and has the process stop its store for it.
func (w wiper) Request() error {
	if err := datadir.Replace(w.path(), nil); err != nil {
		return err
	}
	select {
	case w.requested <- struct{}{}:
	default:
	}
	return nil
}

// Due reports whether a request has yet to be carried out.
func (w wiper) Due() bool {
	_, err := os.Stat(w.path())
	return err == nil
}

// wipeIfDue needs the store and the index closed. A failure, as on a full disk, must not keep Motlan from starting.
func wipeIfDue(ctx context.Context, c *config.Config, log zerolog.Logger) {
	w := wiper{dataDir: c.Server.DataDir}
	if c.NATS.URL != "" || !w.Due() {
		return
	}
	err := bus.Wipe(ctx, c, log)
	if err == nil {
		err = index.Remove(w.dataDir)
	}
	if err == nil {
		err = os.Remove(w.path())
	}
	if err != nil {
		log.Error().Err(err).Msg("erased data is still in the store's files; the next start or `motlan erase` tries again")
	} else {
		log.Info().Msg("wiped the erased data from the store's files")
	}
}
