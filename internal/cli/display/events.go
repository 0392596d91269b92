package display

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/mask"
)

// Events prints one page of events, each with what became of it.
func Events(out io.Writer, list api.EventList) {
	for _, e := range list.Events {
		printEvent(out, e)
	}
	if len(list.Events) == 0 {
		printf(out, "No event matches. An order that was sent may have been rejected (`motlan events --rejected`), "+
			"or be older than retention.events.")
	}
	if list.Pending > 0 {
		heading(out, fmt.Sprintf("%d event(s) wait for the classifier, and a search may miss them.", list.Pending))
	}
	printNextCursor(out, list.Next)
	warnIfStale(out, list.Freshness)
}

// Rejections prints one page of rejected requests.
func Rejections(out io.Writer, list api.EventList) {
	if len(list.Events) == 0 {
		printf(out, "No rejected request is kept.")
		return
	}
	t := table{{"RECEIVED", "SHOP", "SOURCE", "SIZE", "REASON"}}
	for _, e := range list.Events {
		t.add(localTime(e.ReceivedAt), e.Shop, e.Source, humanize.IBytes(uint64(e.Size)), e.Reason)
	}
	t.print(out)
	printNextCursor(out, list.Next)
	heading(out, "If a secret was wrong: correct it, `motlan reload`, and then `motlan reverify SHOP SOURCE`.")
}

// Event prints an event with its body.
func Event(out io.Writer, e api.EventDetail) {
	printEvent(out, e.Event)
	printValue(out, "Body", e.Body)
	if e.Unreadable != "" {
		heading(out, "The body is not shown: "+Line(e.Unreadable))
	}
}

func printEvent(out io.Writer, e api.Event) {
	printf(out, "%s", joinNonEmpty("  ", localTime(e.ReceivedAt), e.Shop+"/"+e.Source, mask.Clip(e.Type, maxCell), e.ID))
	for _, f := range e.Findings {
		printf(out, "    %s", joinNonEmpty(": ", cmp.Or(f.Label, f.Key), effect(f)))
	}
	switch {
	case e.Omitted > 0:
		printf(out, "    and %d more: motlan events show %s", e.Omitted, e.ID)
	case e.Outcome == api.EventPending:
		printf(out, "    not classified yet")
	case len(e.Findings) == 0:
		printf(out, "    started a run")
	}
}

var effects = map[string]string{
	"started":   "started",
	"duplicate": "started nothing, since there already was",
	"kept":      "was kept for",
	"cancelled": "cancelled",
	"changed":   "changes what was written by",
	"stale":     "is older than the record of",
	"resumed":   "ended a wait of",
}

func effect(f api.Finding) string {
	if f.Run == "" && f.Effect != "ignored" {
		return f.Effect + " by " + f.Flow + ", which has no run for it yet"
	}
	if f.Run == "" {
		return joinNonEmpty(" by ", "ignored", f.Flow) + ", because " + f.Reason
	}
	text := cmp.Or(effects[f.Effect], f.Effect) + " the run " + f.Run
	return joinNonEmpty(", now ", text, joinNonEmpty(": ", f.State, f.Class, f.Reason))
}

// Reverified prints what became of a source's rejected requests.
func Reverified(out io.Writer, count api.Reverified) {
	printf(out, "%d admitted, %d already stored, %d still rejected", count.Admitted, count.Duplicates, count.Rejected)
}

// Rerun prints what a rerun did.
func Rerun(out io.Writer, r api.RerunResult, dryRun bool) {
	const maxKeys = 500
	started := "started"
	if dryRun {
		started = "would start"
	}
	printf(out, "%d event(s) %s %s", r.Events, started,
		joinNonEmpty(": ", fmt.Sprintf("%d run(s)", r.Count), mask.Clip(strings.Join(r.Keys, ", "), maxKeys)))
	printf(out, "%d of those were dead from the start; besides them %d cancelled, %d with a run already, %d ignored",
		r.Dead, r.Cancelled, r.Existing, r.Ignored)
}

// Discarded prints what `motlan reverify --discard` did.
func Discarded(out io.Writer, d api.Discarded) {
	printf(out, "Discarded %d rejected request(s).", d.Discarded)
}
