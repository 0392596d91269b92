package app

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/recovery"
	"github.com/motlan/motlan/services/console/user"
)

// recoverStore keeps the services from starting on a loss that has not been dealt with. On an outside server
// only the watchdog has the rights to do that, and a receiver need not wait.
func (p *process) recoverStore(ctx context.Context) error {
	o := recovery.Options{Bus: p.bus, Config: p.live, Log: p.Log, DisableUsers: user.DisableRestored, ReadmitRests: intake.ReadmitRests}
	switch {
	case p.bus.Embedded() || p.runs("watchdog"):
		return recovery.Run(ctx, o)
	case p.runs("classifier") || p.runs("writer") || p.runs("console"):
		return recovery.Await(ctx, o)
	}
	return nil
}

// watchStore restarts the embedded server once its files are found damaged, since only a start can mend them.
func (p *process) watchStore(ctx context.Context) error {
	if stream := p.bus.AwaitDamage(ctx, func() time.Duration { return p.live.Get().Watchdog.Every.Duration }); stream != "" {
		p.bus.RequestRestart(phrase.New("loss.while_running", "Stream", stream))
	}
	return nil
}
