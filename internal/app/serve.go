// Package app wires the services into one process, and starts them again there when the embedded store has failed.
package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination/connector/builtin"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
)

// Services names every service, in the order an event passes through them.
var Services = []string{"receiver", "classifier", "writer", "watchdog", "console"}

// Catalog is every integration that a config may name.
var Catalog = config.Catalog{Drivers: drivers.All, Platforms: platform.ForConfig(), Connectors: builtin.Files}

// Options is what the command line says.
type Options struct {
	ConfigPath string
	// Services is empty for all of them.
	Services []string
	// Listen, Admin and DataDir override the file where set.
	Listen, Admin, DataDir string
	// Force starts although the guard against renames refuses the config.
	Force bool
	Log   zerolog.Logger
	// Adapt, if set, changes each reading of the config before it is used.
	Adapt func(*config.Config)
	// Reload, if set, asks for the config to be read again.
	Reload <-chan os.Signal
	// Ready, if set, is called once the ports are open.
	Ready func(Addresses)
}

// Addresses are the ports that a process has opened, as host:port; empty where it has none.
type Addresses struct{ Hooks, Admin, NATS string }

// Run serves until ctx ends, and returns when every service has drained.
func Run(ctx context.Context, o Options) error {
	for _, name := range o.Services {
		if !slices.Contains(Services, name) {
			return fmt.Errorf("there is no service %q; choose from %s", name, strings.Join(Services, ", "))
		}
	}
	loadedAt := time.Now()
	c, err := o.load()
	if err != nil {
		return err
	}
	tuneHeap()
	if c.NATS.URL == "" {
		addThreadForSyncs()
	}
	unlock, err := datadir.Lock(c.Server.DataDir)
	if err != nil {
		return err
	}
	defer unlock() //nolint:errcheck // the lock ends with the process anyway
	wipeIfDue(ctx, c, o.Log)
	b, err := bus.Open(ctx, c, o.Log)
	if err != nil {
		return err
	}
	h := newHost(ctx, o, c)
	defer h.close()
	h.loadedAt, h.addresses.NATS = loadedAt, b.EmbeddedAddress()
	p, err := h.launch(ctx, b, func(p *process, ctx context.Context) error { return p.acceptConfig(ctx, c, o.Force) })
	if err != nil {
		return err
	}
	o.Log.Info().Str("hooks", h.addresses.Hooks).Str("admin", h.addresses.Admin).Str("nats", h.addresses.NATS).Msg("ready")
	if o.Ready != nil {
		o.Ready(h.addresses)
	}
	return h.supervise(ctx, p)
}

func (o Options) load() (*config.Config, error) {
	c, err := config.Load(o.ConfigPath, Catalog)
	if err != nil {
		return nil, err
	}
	if err := c.CheckServable(); err != nil {
		return nil, err
	}
	if o.Adapt != nil {
		o.Adapt(c)
	}
	c.NATS.Role = strings.Join(slices.Sorted(slices.Values(o.Services)), "-")
	c.Server.Listen, c.Server.Admin = cmp.Or(o.Listen, c.Server.Listen), cmp.Or(o.Admin, c.Server.Admin)
	c.Server.DataDir, err = filepath.Abs(cmp.Or(o.DataDir, c.Server.DataDir))
	return c, err
}

func (o Options) runs(service string) bool {
	return len(o.Services) == 0 || slices.Contains(o.Services, service)
}
