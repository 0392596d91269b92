package pages

import (
	"cmp"
	"net/http"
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
	// Attempt is set if it has an exchange, and Open if that shows at once.
	Attempt *api.Attempt
	Open    bool
	Edits   []changeRow
}

var outcomeTones = map[string]string{"done": "ok", "retry": "warn", "wait": "warn", "unknown": "warn"}

// eventfulEffects are those of the later events that a timeline shows. The list of versions has the others too.
var eventfulEffects = []string{run.Changed.Name(), run.Kept.Name(), run.Cancelled.Name(), run.Resumed.Name()}

func (v *visit) timeline(r api.RunDetail) []entry {
	all := []entry{{at: r.CreatedAt, Title: v.T("timeline.opened")}}
	for _, version := range r.Versions {
		if slices.Contains(eventfulEffects, version.Effect) {
			all = append(all, entry{at: version.ReceivedAt, Title: v.T("timeline.version." + version.Effect)})
		}
	}
	for _, step := range r.Steps {
		for _, a := range step.Attempts {
			all = append(all, v.attempt(step.Name, a))
		}
		for _, c := range step.Corrections {
			for _, a := range c.Attempts {
				all = append(all, v.attempt(v.callName(step.Name, "", c.Kind), a))
			}
		}
		all = append(all, v.itemEntries(step)...)
	}
	for _, d := range r.Decisions {
		all = append(all, v.decision(d))
	}
	switch r.State {
	case run.Dead.Name():
		death := entry{at: r.DiedAt, Tone: "bad", Title: v.T("timeline.dead")}
		told := func(e entry) bool { return e.Text == r.Reason || e.Attempt != nil && e.Attempt.Reason == r.Reason }
		if !slices.ContainsFunc(all, told) {
			death.Text = r.Reason
		}
		all = append(all, death)
	case run.Done.Name():
		all = append(all, entry{at: r.FinishedAt, Tone: "ok", Title: v.T("timeline.done")})
	case run.Closed.Name():
		all = append(all, entry{at: r.FinishedAt, Title: v.T("timeline.closed")})
	}
	slices.SortStableFunc(all[1:], func(a, b entry) int { return a.at.Compare(b.at) })
	var newest *entry
	for i := range all {
		if all[i].Attempt != nil {
			newest = &all[i]
		}
		all[i].Time = v.Time(all[i].at.In(v.zone(r.Shop)), phrase.ToSecond)
	}
	if newest != nil {
		newest.Open = r.InDoubt == nil // else the question shows it
	}
	return all
}

// itemEntries sums up the calls of each kind that succeeded, and lists the newest of the others.
func (v *visit) itemEntries(step api.Step) (entries []entry) {
	const maxFailures = 20
	counts, newest := map[string]int{}, map[string]time.Time{}
	add := func(item, kind string, attempts []api.Attempt) {
		for _, a := range attempts {
			if a.Outcome != run.OK.Name() {
				entries = append(entries, v.attempt(v.callName(step.Name, item, kind), a))
			} else if counts[kind]++; a.At.After(newest[kind]) {
				newest[kind] = a.At
			}
		}
	}
	for _, item := range step.Items {
		add(item.Key, "", item.Attempts)
		for _, c := range item.Corrections {
			add(item.Key, c.Kind, c.Attempts)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.at.Compare(a.at) })
	entries = entries[:min(len(entries), maxFailures)]
	for kind, count := range counts {
		title := v.T("timeline.items."+cmp.Or(kind, "write"), "Step", step.Name, "Count", count)
		entries = append(entries, entry{at: newest[kind], Tone: "ok", Title: title})
	}
	return entries
}

// callName names a step, with its item and its kind of correction if it has them.
func (v *visit) callName(step, item, correction string) string {
	if item != "" {
		step += " › " + itemName(item)
	}
	if correction != "" {
		step += " (" + v.T("correction."+correction) + ")"
	}
	return step
}

func (v *visit) attempt(step string, a api.Attempt) entry {
	id := "outcome." + a.Outcome
	if a.Lookup && a.Outcome == run.OK.Name() {
		id = "outcome.found"
	} else if a.Lookup {
		id = "outcome.lookup"
	}
	e := entry{at: a.At, Tone: cmp.Or(outcomeTones[a.Outcome], "bad"), Text: a.Reason}
	e.Title = v.T("timeline.attempt", "Step", step, "Number", a.Number, "Outcome", v.T(id))
	if a.Exchange != nil {
		if e.Attempt = &a; a.Said != "" && a.Status >= http.StatusBadRequest { // the exchange has the rest
			e.Text = v.T("run.answered", "Text", a.Said)
		}
	} else if a.Reason == "" && a.Status != 0 {
		e.Text = v.T("timeline.status", "Status", a.Status)
	}
	if a.DelaySeconds > 0 {
		e.Aside = v.T("timeline.wait", "Span", v.Seconds(a.DelaySeconds))
	}
	return e
}

func (v *visit) decision(d api.Decision) entry {
	action := d.Action
	switch {
	case d.NotDone:
		action = "not_done"
	case d.Undo:
		action = "undo"
	case action == "replay" && d.Corrected:
		action = "correct"
	case action == "confirm" && d.Class == "":
		action = "put_right"
	case action == "confirm" && d.Class == run.ClassOverdue.Name():
		action = "go_on"
	}
	e := entry{at: d.At, Tone: "person", Title: v.T("decision."+action, "By", d.By), Text: d.Note}
	for _, f := range d.Edits {
		e.Edits = append(e.Edits, changeRow{v.pathLabel("", f.Path), valueText(f.Before), valueText(f.After)})
	}
	if d.MoreEdits {
		e.Aside = v.T("edit.more")
	} else if e.Edits == nil && d.Reason != "" && action != "reveal" && action != "assign" {
		e.Aside = v.T("timeline.answering", "Reason", d.Reason)
	}
	return e
}
