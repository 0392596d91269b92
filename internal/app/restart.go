package app

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
)

const (
	// checkMachineEvery is how often a restart asks whether the cause of the failure has gone.
	checkMachineEvery = 250 * time.Millisecond
	// A restart that fails, or that soon needs another, is followed by a pause that grows to longestRestartPause.
	longestRestartPause = 30 * time.Second
)

// supervise replaces p whenever the store or a service needs a restart. It returns when ctx ends or a service fails.
func (h *host) supervise(ctx context.Context, p *process) error {
	var pauses time.Duration
	for {
		began := time.Now()
		select {
		case <-p.running.Done():
			p.restartIfClosed() // a task may fail of that before watchConnection notices
		case <-p.bus.Working().Done():
		case <-h.wiper.requested:
			if p = h.restartToWipe(ctx, p); p == nil {
				return nil
			}
			continue
		}
		why := context.Cause(p.bus.Working())
		if why == nil || ctx.Err() != nil {
			return p.stop()
		}
		if time.Since(began) > longestRestartPause {
			pauses = 0
		}
		if p = h.restart(ctx, p, why, &pauses); p == nil {
			return nil
		}
	}
}

// restart is a new start within the process. It tries until it succeeds, and returns nil if ctx ends first.
//
// The old services, but for the classifier, outlast the embedded server as they would an outage of NATS, and stop
// only when the store is back. So a writer can still record the answer to a call, which would otherwise be in doubt.
func (h *host) restart(ctx context.Context, old *process, why error, pause *time.Duration) *process {
	h.watcher.restarting(phrase.Of(why))
	if !old.bus.Embedded() {
		h.Log.Error().Err(why).Msg("stopping the services; they start again as soon as they can")
		_ = old.stop() // a service that failed did so for the same reason
		return h.startAgain(ctx, pause, func(*bus.Bus) {})
	}
	h.Log.Error().Err(why).Msg("stopping the store; it starts again as soon as it can")
	old.bus.Halt()
	stopOld := func(successor *bus.Bus) {
		if old != nil {
			if old.cancel(); successor != nil {
				old.bus.Redirect(successor)
			}
			_ = old.stop() // a service that failed did so for the same reason
			old = nil
		}
	}
	defer stopOld(nil)
	return h.startAgain(ctx, pause, stopOld)
}

// restartToWipe is an orderly stop and start, so nobody is alerted.
func (h *host) restartToWipe(ctx context.Context, old *process) *process {
	if err := old.stop(); err != nil {
		h.Log.Warn().Err(err).Msg("a service failed as it stopped")
	}
	wipeIfDue(ctx, h.configToRestart(), h.Log)
	return h.startAgain(ctx, new(time.Duration), func(*bus.Bus) {})
}

func (h *host) configToRestart() *config.Config {
	c := *h.live.Get()
	c.NATS.Listen = h.addresses.NATS // the same port, also if the system chose it
	return &c
}

// startAgain calls opened once the store is back, before the services start.
func (h *host) startAgain(ctx context.Context, pause *time.Duration, opened func(*bus.Bus)) *process {
	for retry.Sleep(ctx, *pause) && h.awaitMachine(ctx) {
		*pause = min(max(2**pause, checkMachineEvery), longestRestartPause)
		b, err := bus.Open(ctx, h.configToRestart(), h.Log)
		if err == nil {
			opened(b)
			var p *process
			if p, err = h.launch(ctx, b, nil); err == nil {
				h.Log.Info().Msg("started the store and the services again")
				return p
			}
		}
		if ctx.Err() == nil {
			h.Log.Error().Err(err).Msg("cannot start the store again yet")
		}
	}
	return nil
}

// awaitMachine waits until the store can be loaded and written to. A load that runs out of descriptors or
// room could be taken for damage.
func (h *host) awaitMachine(ctx context.Context) bool {
	retry.Until(ctx, checkMachineEvery, func() bool {
		return health.CheckDescriptors(health.PlentyOfDescriptors) == nil && health.CheckDisk(h.live.Get().Server.DataDir) == nil
	})
	return ctx.Err() == nil
}
