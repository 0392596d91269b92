package app

import (
	"context"
	"reflect"

	"github.com/motlan/motlan/internal/config"
)

// followReloads reloads on a signal, and when another process was told to.
func (p *process) followReloads(ctx context.Context) error {
	requests, stop, err := p.bus.Reloads()
	if err != nil {
		return err
	}
	defer stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-p.Reload:
		case <-requests:
		}
		_ = p.reload(ctx, false) // logged there
	}
}

// reloadAll reloads this process and then asks the others to. They need no force: this one has
// stored the new names by then.
func (p *process) reloadAll(ctx context.Context, force bool) error {
	if err := p.reload(ctx, force); err != nil {
		return err
	}
	return p.bus.RequestReload()
}

func (p *process) reload(ctx context.Context, force bool) error {
	p.reloading.Lock()
	defer p.reloading.Unlock()
	old := p.live.Get()
	c, err := p.load()
	if err == nil {
		if keepFixed(c, old) {
			p.Log.Warn().Msg("a change to addresses, data_dir, admin_token or nats needs a restart")
		}
		err = p.acceptConfig(ctx, c, force)
	}
	if err != nil {
		p.Log.Error().Err(err).Msg("reload refused; the old config stays in force")
		return err
	}
	p.live.Set(c)
	p.Log.Info().Msg("reloaded")
	return nil
}

// keepFixed puts back the settings that only a start applies, and reports whether any had changed.
func keepFixed(c, old *config.Config) bool {
	server, nats := c.Server, c.NATS
	c.Server.Listen, c.Server.Admin = old.Server.Listen, old.Server.Admin
	c.Server.DataDir, c.Server.AdminToken = old.Server.DataDir, old.Server.AdminToken
	c.NATS = old.NATS
	c.NATS.MaxStorage = nats.MaxStorage
	return server != c.Server || !reflect.DeepEqual(nats, c.NATS)
}
