package display

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/mask"
)

// maxListed bounds the items of a step, and the fields that differ, so that a large order fits a terminal.
const maxListed = 50

// Inbox prints the runs that need a person, by cause.
func Inbox(out io.Writer, box api.Inbox) {
	printTroubles(out, box.Troubles)
	for i, cause := range box.Causes {
		if i > 0 || len(box.Troubles) > 0 {
			printf(out, "")
		}
		printf(out, "%s/%s: %d %s", cause.Shop, cause.Flow, cause.Count, cause.Class+causeFlag(cause, ", "))
		var t table
		for _, r := range cause.Runs {
			t.add("  "+mask.Clip(cmp.Or(r.Label, r.Key), maxCell), r.ID, mask.Clip(cmp.Or(r.Question, shortReason(r)), maxCell))
		}
		t.print(out)
		if more := cause.Count - len(cause.Runs); more > 0 {
			printf(out, "  and %d more: motlan runs --shop %s --flow %s --class %s", more, cause.Shop, cause.Flow, cause.Class+causeFlag(cause, " "))
		}
	}
	switch {
	case len(box.Causes) > 0:
		heading(out, "`motlan show RUN` says what to do about one.")
	case len(box.Troubles) > 0:
		heading(out, "No single run is in the inbox, but all is not clear.")
	default:
		printf(out, "No run needs a person.")
	}
	warnIfStale(out, box.Freshness)
}

// causeFlag is what picks a cause among the others of its class, after a separator.
func causeFlag(cause api.Cause, separator string) string {
	if cause.Cause == "" {
		return ""
	}
	return separator + "--cause " + cause.Cause
}

var waits = map[string]string{"time": "a time", "event": "an event", "person": "an approval", "call": "another run's write"}

// wait says what a run with no job waits for. It is empty for any other run.
func wait(r api.Run) string {
	if r.WaitsFor == "" || r.Destination != "" {
		return ""
	}
	text := waits[r.WaitsFor] + " at step " + r.Step
	if r.WaitsFor != "call" {
		text += ", until " + localTime(r.DueAt)
	}
	return text
}

// call names the unit of work that is next, or that died.
func call(r api.Run) string {
	text := "step " + r.Step
	if r.Item != "" {
		text += ", item " + r.Item
	}
	if r.Correction != "" {
		text = "the " + r.Correction + " of " + text
	}
	return text
}

func printVersions(out io.Writer, versions []api.Version) {
	if len(versions) < 2 {
		return // the run's Event says it all
	}
	var t table
	for _, v := range versions {
		newest := ""
		if v.Newest {
			newest = "(newest)"
		}
		t.add("  "+localTime(v.ReceivedAt), v.Source, mask.Clip(v.Type, maxCell), v.Event, v.Effect, newest)
	}
	heading(out, "Versions")
	t.print(out)
}

// printItems lists every item of a small step. Of a large one it lists those that were not simply written.
func printItems(out io.Writer, items []api.Item) {
	listed := 0
	for _, item := range items {
		plain := len(item.Corrections) == 0 && !item.Gone && (item.State == api.StepDone || item.State == api.StepPending)
		if plain && len(items) > maxListed || listed == maxListed {
			continue
		}
		state := item.State
		if item.Gone {
			state += ", no longer in the order"
		}
		printf(out, "    item %s: %s", mask.Clip(item.Key, maxCell), state)
		printAttempts(out, "      ", item.Attempts)
		printCorrections(out, "      ", item.Corrections)
		listed++
	}
	if listed < len(items) {
		printf(out, "    %d item(s) are not listed; --json has them all", len(items)-listed)
	}
}

func printCorrections(out io.Writer, indent string, corrections []api.Correction) {
	for _, c := range corrections {
		printf(out, "%s%s: %s", indent, joinNonEmpty(" → ", c.Kind, c.Destination), c.State)
		printAttempts(out, indent+"  ", c.Attempts)
	}
}

func printDifferences(out io.Writer, differences []api.Difference) {
	var titles []string
	tables := map[string]table{}
	for _, d := range differences {
		title := d.What + "\n" + d.Why
		if d.Step != "" {
			title = "Step " + d.Step + ": " + title
		}
		if _, known := tables[title]; !known {
			titles = append(titles, title)
		}
		tables[title] = append(tables[title], changedFields(d)...)
	}
	for _, title := range titles {
		heading(out, Lines(title))
		rows := tables[title]
		if len(rows) > 0 {
			append(table{{"  FIELD", "BEFORE", "AFTER"}}, rows[:min(len(rows), maxListed)]...).print(out)
		}
		if len(rows) > maxListed {
			printf(out, "  and %d more; --json has them all", len(rows)-maxListed)
		}
	}
}

func changedFields(d api.Difference) (t table) {
	for _, f := range d.Fields {
		t.add("  "+joinNonEmpty(" ", d.Item, strings.Join(f.Path, ".")),
			cmp.Or(mask.Clip(string(f.Before), maxCell), "-"), cmp.Or(mask.Clip(string(f.After), maxCell), "-"))
	}
	if d.Incomplete {
		t.add("  "+d.Item, "(not all was kept; compare with the record)")
	} else if len(t) == 0 && d.Item != "" {
		t.add("  " + d.Item)
	}
	return t
}

// advice gives the commands that answer what the run is in the inbox for, as it is now.
func advice(r api.RunDetail) string {
	seen := fmt.Sprintf("%s --revision %d", r.ID, r.Revision)
	switch {
	case r.Needs == "approval":
		return fmt.Sprintf("To say yes:  motlan approve %[1]s\nTo say no:   motlan reject %[1]s", seen)
	case r.State != "dead" && r.Needs == "changed":
		return "Once you have put it right:  motlan confirm " + seen
	case r.State != "dead":
		return ""
	case r.Class == "unknown":
		text := fmt.Sprintf("Look in the destination for %s.\n", Line(call(r.Run)))
		if r.NewerRecord {
			text += "Answer for the write as it was sent; the later record is dealt with afterwards.\n"
		}
		return text + fmt.Sprintf("  It is there:  motlan confirm %[1]s\n  It is not:    motlan replay %[1]s --not-done", r.ID)
	case r.Class == "overdue":
		return fmt.Sprintf("To wait again:        motlan replay %[1]s\nTo go on without it:  motlan confirm %[1]s\n"+
			"To give up on it:     motlan dismiss %[1]s", r.ID)
	}
	text := fmt.Sprintf("Once the cause is fixed:  motlan replay %[1]s\nTo give up on it:         motlan dismiss %[1]s", r.ID)
	if r.Wrote {
		text += "\nTo also undo its writes:  motlan dismiss " + r.ID + " --undo"
	}
	return text
}
