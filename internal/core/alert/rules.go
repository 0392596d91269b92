package alert

import (
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/core/gate"
)

const (
	// minSample is how many runs a day needs before its error rate means anything.
	minSample = 20
	// SignatureWindow is the time within which refusals are counted.
	SignatureWindow = time.Hour
	// minRefusals within that window raise the alert.
	minRefusals = 5
	// storageWarning is the share of the store at which people hear of it, before intake stops.
	storageWarning = 0.7
	// easing is how far below its threshold a share must fall to resolve, so that one which hovers there is told once.
	easing = 0.9
)

// Rules judge facts at one moment, and gather what is wrong.
type Rules struct {
	Now time.Time
	// Firing reports whether a topic is firing already.
	Firing func(Topic) bool
	// Outage is when NATS was last known to be away for long, if ever. The `bus` alert spoke for all
	// that stood still until then.
	Outage time.Time

	Findings []Finding
}

func (r *Rules) add(wrong bool, f Finding) {
	if wrong {
		r.Findings = append(r.Findings, f)
	}
}

// counted is the moment from which a standstill that began at since is held against a topic.
func (r *Rules) counted(t Topic, since time.Time) time.Time {
	if r.Outage.After(since) && !r.Firing(t) {
		return r.Outage
	}
	return since
}

func (r *Rules) exceeds(t Topic, share, threshold float64) bool {
	return share > threshold || share > threshold*easing && r.Firing(t)
}

// Silence judges a source by the business time since it was last heard.
func (r *Rules) Silence(shop *config.Shop, source *config.Source, heard time.Time) {
	t, limit := Topic{Silence, shop, source.Name}, source.Silence.Duration
	r.add(limit > 0 && calendar.BusinessTime(shop, r.counted(t, heard), r.Now) >= limit, Finding{Topic: t, Since: heard, Limit: limit})
}

// Ignored judges a flow that has not started by the business time between the first and the last event that passed
// it by.
func (r *Rules) Ignored(shop *config.Shop, flow *config.Flow, first, last time.Time) {
	source := shop.Sources[flow.On.Source]
	t, limit := Topic{Ignored, shop, flow.Name}, source.Silence.Duration
	r.add(last.After(first) && calendar.BusinessTime(shop, first, last) >= limit, Finding{Topic: t, Since: first, Limit: limit, Detail: source.Name})
}

// DeadLetters judges how many runs await a person, and since when the oldest has.
func (r *Rules) DeadLetters(shop *config.Shop, count int, oldest time.Time) {
	limit := shop.Alerts.Oldest.Duration
	r.add(count >= shop.Alerts.DeadLetters, Finding{Topic: Topic{DeadLetters, shop, ""}, Count: count})
	r.add(count > 0 && r.Now.Sub(oldest) >= limit, Finding{Topic: Topic{Oldest, shop, ""}, Since: oldest, Limit: limit})
}

// ErrorRate judges how many of the runs opened in the shop's present day have needed a person.
func (r *Rules) ErrorRate(shop *config.Shop, runs, manual int) {
	t, share := Topic{ErrorRate, shop, ""}, float64(manual)/float64(max(runs, 1))
	r.add(runs >= minSample && r.exceeds(t, share, float64(shop.Alerts.ErrorRate)),
		Finding{Topic: t, Count: manual, Total: runs, Share: share})
}

// Gate judges a destination's breaker, budget and credit. A channel, which all shops share, has no shop.
func (r *Rules) Gate(shop *config.Shop, g gate.Gate) {
	for _, reason := range g.Shut(r.Now) {
		calls, _ := g.Spent(r.Now)
		r.add(reason.Kind == gate.BreakerOpen, Finding{Topic: Topic{Breaker, shop, g.To.Name}, Since: reason.Since})
		r.add(reason.Kind == gate.BudgetSpent, Finding{Topic: Topic{Budget, shop, g.To.Name}, Count: calls})
	}
	r.add(g.NoCredit, Finding{Topic: Topic{Credit, shop, g.To.Name}, Since: g.Hold.GetSince().AsTime()})
}

// WaitingRuns judges the runs that wait for a destination by the oldest. A person's pause is no backlog.
func (r *Rules) WaitingRuns(shop *config.Shop, g gate.Gate, count int, oldest time.Time) {
	t, limit := Topic{Backlog, shop, g.To.Name}, shop.Alerts.Backlog.Duration
	r.add(g.Waited(r.counted(t, oldest), r.Now) >= limit, Finding{Topic: t, Count: count, Since: oldest, Limit: limit})
}

// WaitingEvents judges a shop's events that the classifier has yet to take, by the oldest.
func (r *Rules) WaitingEvents(shop *config.Shop, oldest time.Time) {
	t, limit := Topic{Backlog, shop, ""}, shop.Alerts.Backlog.Duration
	r.add(r.Now.Sub(r.counted(t, oldest)) >= limit, Finding{Topic: t, Variant: "events", Since: oldest, Limit: limit})
}

// Signatures judges a source by its refusals within SignatureWindow. Once firing, it resolves when there are none.
func (r *Rules) Signatures(shop *config.Shop, source string, refusals int) {
	t := Topic{Signatures, shop, source}
	r.add(refusals >= minRefusals || refusals > 0 && r.Firing(t), Finding{Topic: t, Count: refusals})
}

// Storage judges the share of the store that is used. People hear when it is filling up, and again when it is full.
func (r *Rules) Storage(share float64, full bool, limitedBy string) {
	filling, stopped := Topic{Storage, nil, ""}, Topic{Storage, nil, "full"}
	near := r.exceeds(filling, share, storageWarning)
	r.add(near && (!full || r.Firing(filling)), Finding{Topic: filling, Share: share, Detail: limitedBy})
	r.add(full, Finding{Topic: stopped, Variant: "full", Share: share, Detail: limitedBy})
}
