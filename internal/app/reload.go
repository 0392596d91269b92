package app

import (
	"context"
	"reflect"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/history"
)

const (
	// lagTime is how long `motlan reload` waits for the other processes, before it names those that lag.
	lagTime       = 3 * time.Second
	awaitLagEvery = 10 * time.Millisecond
)

// reloadAll reloads this process, asks the others to, and names those that have not. They need no force: this one
// has stored the new names by then.
func (p *process) reloadAll(ctx context.Context, others *bus.Roster, force bool) (lagging []string, _ error) {
	request, err := p.reloadFirst(ctx, force)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, lagTime)
	defer cancel()
	retry.Until(waiting, awaitLagEvery, func() (final bool) {
		lagging, final = others.Lagging(request)
		return final
	})
	return lagging, nil
}

func (p *process) reloadFirst(ctx context.Context, force bool) (request bus.Reload, err error) {
	p.reloading.Lock()
	defer p.reloading.Unlock()
	if err := p.reload(ctx, asked{force: force, first: true}); err != nil {
		return request, err
	}
	if request, err = p.bus.StoreReload(ctx); err != nil {
		return request, err
	}
	p.follower.presence.Reload = request.Revision
	return request, p.bus.SignalReload()
}

// reloadOnSignal reloads this process alone. The console keeps the history, so only its process is listed there.
func (p *process) reloadOnSignal(ctx context.Context) error {
	p.reloading.Lock()
	defer p.reloading.Unlock()
	before := p.live.Get()
	if err := p.reload(ctx, asked{first: true}); err != nil || !p.runs("console") {
		return err
	}
	if err := history.Add(ctx, p.bus, history.Reloads, history.Reloaded("sighup", before, p.live.Get())); err != nil {
		p.Log.Error().Err(err).Msg("the reload is missing from the history")
	}
	return nil
}

// asked says how a reload was asked for. One that is not first follows another process, which has accepted the config.
type asked struct{ force, first bool }

// reload needs p.reloading.
func (p *process) reload(ctx context.Context, how asked) error {
	old := p.live.Get()
	c, err := p.load()
	if err == nil && how.first && !how.force {
		err = p.checkRemovals(ctx, c)
	}
	if err == nil {
		if keepFixed(c, old) {
			p.Log.Warn().Msg("a change to addresses, data_dir, admin_token or nats needs a restart")
		}
		err = p.acceptConfig(ctx, c, how.force)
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
