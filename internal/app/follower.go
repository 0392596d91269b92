package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
)

const (
	// awaitReloadEvery is how often held work asks again. Catching up takes about as long as reading the config.
	awaitReloadEvery = 5 * time.Millisecond
	retryReloadTime  = 250 * time.Millisecond
)

// A follower keeps a process's config up with the reloads that other processes were asked for.
type follower struct {
	signals *bus.ReloadSignals
	// checked is the count of signals up to which the config is known to be the one in force.
	checked atomic.Uint64
	// presence is guarded by process.reloading.
	presence bus.Presence
}

// wireFollower also catches up with a reload that came between the reading of the config and this connection.
func (p *process) wireFollower(ctx context.Context) (err error) {
	if p.follower.signals, err = p.bus.ReloadSignals(); err != nil {
		return err
	}
	hostname, _ := os.Hostname()
	p.follower.presence.Name = fmt.Sprintf("%s on %s (pid %d)", cmp.Or(strings.Join(p.Services, "+"), "motlan"), hostname, os.Getpid())
	var last bus.Reload
	if err := bus.RetryTransient(ctx, p.Log, func() (err error) { last, err = p.bus.LastReload(ctx); return err }); err != nil {
		return err
	}
	if p.follower.presence.Reload = last.Revision; !p.loadedAt.IsZero() && p.bus.Now().Sub(last.At) < time.Since(p.loadedAt) {
		p.follower.presence.Reload = 0
		if err := p.catchUp(ctx); err != nil {
			return err
		}
	}
	p.loadedAt = time.Time{}
	p.start(p.followReloads)
	return nil
}

// followReloads reloads on SIGHUP, and when another process was told to.
func (p *process) followReloads(ctx context.Context) error {
	defer p.bus.Announce(bus.Presence{Leaving: true})
	signals := p.follower.signals
	for {
		pause := bus.AnnounceEvery
		if count, _ := signals.Count(); count != p.follower.checked.Load() {
			if p.checkAfterReconnect(ctx) == nil && p.catchUp(ctx) == nil {
				p.follower.checked.Store(count)
			} else {
				pause = retryReloadTime
			}
		}
		if p.hungUp {
			err := p.reloadOnSignal(ctx) // logged there
			p.hungUp = err != nil && (ctx.Err() != nil || p.bus.Working().Err() != nil || bus.Unavailable(err))
		}
		p.announce()
		select {
		case <-ctx.Done():
			return nil
		case <-p.Reload:
			p.hungUp = true
		case <-signals.Wake:
		case <-signals.Reconnected:
		case <-time.After(pause):
		}
	}
}

// catchUp reloads if there is a request that this process has not answered. It fails only if NATS does.
func (p *process) catchUp(ctx context.Context) error {
	p.reloading.Lock()
	defer p.reloading.Unlock()
	last, err := p.bus.LastReload(ctx)
	presence := &p.follower.presence
	if err != nil || last.Revision == 0 || last.Revision == presence.Reload || last.Revision == presence.Refused {
		return err
	}
	switch err := p.reload(ctx, asked{}); {
	case err == nil:
		presence.Reload = last.Revision
	case bus.Unavailable(err):
		return err
	default:
		presence.Refused = last.Revision
	}
	return nil
}

func (p *process) announce() {
	p.reloading.Lock()
	defer p.reloading.Unlock()
	p.bus.Announce(p.follower.presence)
}

// awaitConfig is the Hold of work that must not be done under a config that a reload has replaced.
func (p *process) awaitConfig(ctx context.Context) error {
	for {
		if count, settled := p.follower.signals.Count(); settled && count == p.follower.checked.Load() {
			return nil
		}
		if !retry.Sleep(ctx, awaitReloadEvery) {
			return ctx.Err()
		}
	}
}

// awaitConfigAndRoom is the writer's Hold.
func (p *process) awaitConfigAndRoom(ctx context.Context) error {
	return cmp.Or(p.bus.AwaitRoom(ctx, bus.ForSteps), p.awaitConfig(ctx))
}
