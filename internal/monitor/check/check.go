// Package check has a file for each alert: its kind, its audience, how its facts are read, and the rule over them.
// A rule does no I/O, and says only what is wrong now. Pass.Run makes the alert fire once and resolve once.
package check

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
)

// All returns every alert's check. Some keep a cache, so each watchdog takes a list of its own.
// Those that need the index come last, so that an index that is behind does not delay the others.
func All() []Check {
	return []Check{
		silence(),
		signatures(),
		tooLarge(),
		wrongURL(),
		storage(),
		breaker(),
		budget(),
		credit(),
		reconcile(),
		poll(),
		watchdog(),
		backup(),
		deadLetters(),
		oldest(),
		errorRate(),
		backlog(),
		paused(),
		ignored(),
	}
}

// A Check finds what is wrong for one kind of alert.
type Check struct {
	alert.Kind
	// find reads the facts and gives them to the rule. It is nil if no pass fires or resolves the alert.
	find func(context.Context, *Pass, *evaluation) error
}

// hysteresis is how far below its threshold a share must fall to resolve, so that a share near it is told once.
const hysteresis = 0.9

// An evaluation holds what a rule knows besides its facts, and collects what the rule finds.
type evaluation struct {
	kind alert.Kind
	now  time.Time
	// firing reports whether a topic is firing already.
	firing func(alert.Topic) bool
	// outage is when NATS was last unreachable under a `bus` alert, if ever.
	outage time.Time

	findings []alert.Finding
	// unchanged holds the keys of firing alerts that stay as they are.
	unchanged []string
}

func (e *evaluation) topic(shop *config.Shop, about string) alert.Topic {
	return alert.Topic{Kind: e.kind, Shop: shop, About: about}
}

func (e *evaluation) fireIf(wrong bool, f alert.Finding) {
	if wrong {
		e.findings = append(e.findings, f)
	}
}

// countFrom is when a wait that began at since starts to count. The time up to the end of an outage of NATS does not
// fire a new alert, since the `bus` alert has told of it.
func (e *evaluation) countFrom(t alert.Topic, since time.Time) time.Time {
	if e.outage.After(since) && !e.firing(t) {
		return e.outage
	}
	return since
}

func (e *evaluation) exceeds(t alert.Topic, share, threshold float64) bool {
	return share > threshold || share > threshold*hysteresis && e.firing(t)
}
