package app

import (
	"time"

	"github.com/motlan/motlan/internal/monitor/health"
)

// A patience counts looks and not time, so that a frozen process is not blamed for the time that it lost.
const (
	looksBeforeRestart = int(health.LoopTimeout / watchEvery)
	looksToForget      = int(time.Hour / watchEvery)
)

// A patience decides when a loop has stalled for long enough to restart the services. Each restart doubles it, so
// that work which is only slow gets to its end.
type patience struct{ stalled, calm, restarts int }

// runsOut takes one look's finding.
func (p *patience) runsOut(stalled bool) bool {
	if !stalled {
		if p.stalled, p.calm = 0, p.calm+1; p.calm >= looksToForget {
			p.restarts = 0
		}
		return false
	}
	if p.stalled, p.calm = p.stalled+1, 0; p.stalled < looksBeforeRestart<<p.restarts {
		return false
	}
	p.stalled, p.restarts = 0, p.restarts+1
	return true
}
