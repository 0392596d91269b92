package pages

import (
	"cmp"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
)

// An entry is one line of a timeline. Its tone is ok, warn, bad, person or nothing.
type entry struct {
	at                      time.Time
	Time, Tone, Title, Text string
	Aside                   string
}

var outcomeTones = map[string]string{"done": "ok", "retry": "warn", "wait": "warn", "unknown": "warn"}

func (v *visit) timeline(r api.RunDetail) []entry {
	all := []entry{{at: r.CreatedAt, Title: v.T("timeline.opened")}}
	for _, step := range r.Steps {
		for _, a := range step.Attempts {
			all = append(all, v.attempt(step, a))
		}
	}
	for _, d := range r.Decisions {
		all = append(all, v.decision(d))
	}
	switch r.State {
	case run.Dead.Name():
		death := entry{at: r.DiedAt, Tone: "bad", Title: v.T("timeline.dead")}
		if !slices.ContainsFunc(all, func(e entry) bool { return e.Text == r.Reason }) {
			death.Text = r.Reason
		}
		all = append(all, death)
	case run.Done.Name():
		all = append(all, entry{at: r.FinishedAt, Tone: "ok", Title: v.T("timeline.done")})
	case run.Closed.Name():
		all = append(all, entry{at: r.FinishedAt, Title: v.T("timeline.closed")})
	}
	slices.SortStableFunc(all[1:], func(a, b entry) int { return a.at.Compare(b.at) })
	for i := range all {
		all[i].Time = v.Time(all[i].at.In(v.zone(r.Shop)), phrase.ToSecond)
	}
	return all
}

func (v *visit) attempt(step api.Step, a api.Attempt) entry {
	id := "outcome." + a.Outcome
	if a.Lookup && a.Outcome == run.OK.Name() {
		id = "outcome.found"
	} else if a.Lookup {
		id = "outcome.lookup"
	}
	e := entry{at: a.At, Tone: cmp.Or(outcomeTones[a.Outcome], "bad"), Text: a.Reason}
	e.Title = v.T("timeline.attempt", "Step", step.Name, "Number", a.Number, "Outcome", v.T(id))
	if a.Reason == "" && a.Status != 0 {
		e.Text = v.T("timeline.status", "Status", a.Status)
	}
	if a.DelaySeconds > 0 {
		e.Aside = v.T("timeline.wait", "Span", v.Seconds(a.DelaySeconds))
	}
	return e
}

func (v *visit) decision(d api.Decision) entry {
	action := d.Action
	if d.NotDone {
		action = "not_done"
	} else if correctsRecord(d) {
		action = "correct"
	}
	e := entry{at: d.At, Tone: "person", Title: v.T("decision."+action, "By", d.By), Text: d.Note}
	if d.Reason != "" && action != "reveal" && action != "assign" {
		e.Aside = v.T("timeline.answering", "Reason", d.Reason)
	}
	return e
}
