package app

import (
	"context"
	"maps"
	"slices"

	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
)

// stuckLooks in a row, an ack wait apart, must find a consumer standing still.
const stuckLooks = 4

// watchConsumers finds what the loops cannot see: to them, a consumer that is stuck looks like one with no work.
// It repairs such a consumer, and restarts the embedded server if that does not help.
func (p *process) watchConsumers(ctx context.Context) error {
	defer p.watcher.record("consumers", phrase.Phrase{})
	type look struct {
		delivered uint64
		times     int
	}
	var (
		last       map[string]look
		unanswered int
	)
	for retry.Sleep(ctx, p.bus.Settings.AckWait.Duration) {
		waiting, err := p.bus.WaitingConsumers(ctx)
		var why phrase.Phrase
		if unanswered++; err == nil {
			unanswered = 0
		} else if unanswered >= stuckLooks && p.bus.Embedded() && ctx.Err() == nil { // else the `bus` alert tells of it
			why = phrase.New("stall.no_answer")
			p.bus.RequestRestart(why)
		}
		looks := map[string]look{}
		for _, name := range slices.Sorted(maps.Keys(waiting)) {
			l := look{waiting[name], 1}
			if last[name].delivered == l.delivered {
				l.times += last[name].times
			}
			if looks[name] = l; l.times >= stuckLooks {
				why = phrase.New("stall.consumer", "Name", name)
			}
			switch {
			case l.times%stuckLooks != 0:
			case l.times > stuckLooks && p.bus.Embedded():
				p.bus.RequestRestart(why)
			default:
				if err := p.bus.RepairConsumer(ctx, name); err != nil {
					p.Log.Error().Err(err).Str("consumer", name).Msg("cannot repair a consumer")
				} else {
					looks[name] = look{0, l.times}
				}
			}
		}
		last = looks
		p.watcher.record("consumers", why)
	}
	return nil
}
