package backup

import (
	"errors"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/embedded"
)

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
