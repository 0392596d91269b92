package checker

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/monitor/direct"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
)

const (
	// NATS is probed at each pass, within these limits.
	shortestProbeGap = time.Second
	longestProbeGap  = 10 * time.Second
	// outageGrace is how long NATS may be unreachable without an alert, as for the election of a leader.
	outageGrace = 3 * time.Second
)

// WatchBus probes NATS until ctx ends, and sends the `bus` alert straight to the channels. That alert is not in
// check.All: it fires when nothing can be stored, so no pass sees it.
func (c *Checker) WatchBus(ctx context.Context, live *config.Live) {
	outbox := direct.NewOutbox(live, c.Send, c.Log)
	defer outbox.Close()
	alarm := outbox.Alarm("bus")
	var lost time.Time // zero while NATS answers
	for {
		asked := c.Bus.Now()
		switch err := c.Bus.Ping(ctx); {
		case ctx.Err() != nil:
			return
		case err == nil:
			alarm.Resolve(asked)
			lost = time.Time{}
		case lost.IsZero():
			lost = asked
		case asked.Sub(lost) >= outageGrace:
			if alarm.Fire(lost, phrase.Phrase{}) {
				c.Log.Error().Err(err).Msg("NATS is unreachable")
			}
			c.outage.Store(c.Bus.Now().UnixNano())
		}
		retry.Sleep(ctx, min(max(live.Get().Watchdog.Every.Duration, shortestProbeGap), longestProbeGap))
	}
}
