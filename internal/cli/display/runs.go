package display

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/mask"
)

// Runs prints one page of runs.
func Runs(out io.Writer, list api.RunList) {
	t := table{{"CREATED", "SHOP", "FLOW", "KEY", "LABEL", "TOTAL", "BUYER", "SLIP", "STATE", "ID", "REASON"}}
	for _, r := range list.Runs {
		t.add(localTime(r.CreatedAt), r.Shop, r.Flow, mask.Clip(r.Key, maxCell), mask.Clip(r.Label, maxCell),
			total(r), r.Buyer, cmp.Or(r.Slips...), state(r), r.ID, mask.Clip(cmp.Or(shortReason(r), waitingFor(r)), maxCell))
	}
	if len(list.Runs) == 0 {
		t = table{{"No run matches."}}
	}
	t.print(out)
	printByBuyer(out, list.ByBuyer)
	printNextCursor(out, list.Next)
	warnIfStale(out, list.Freshness)
}

// shortReason is for a cell, which would cut a long reply off before the destination's own message.
func shortReason(r api.Run) string {
	if mask.Clip(r.Reason, maxCell) == r.Reason {
		return r.Reason
	}
	return cmp.Or(r.Said, r.Reason)
}

func state(r api.Run) string {
	return joinNonEmpty(": ", r.State, joinNonEmpty(", ", r.Class, r.Needs))
}

func waitingFor(r api.Run) string {
	if wait(r) == "" {
		return ""
	}
	return "for " + wait(r)
}

// Run prints a run with its steps, decisions and record.
func Run(out io.Writer, r api.RunDetail) {
	var t table
	nextTry := localTime(r.DueAt)
	if wait(r.Run) != "" {
		nextTry = ""
	}
	for _, fact := range [][2]string{
		{"Run", r.ID}, {"Shop", r.Shop}, {"Flow", r.Flow}, {"Key", r.Key}, {"Label", r.Label}, {"State", state(r.Run)},
		{"Total", total(r.Run)}, {"Buyer", r.Buyer}, {"Placed", localTime(r.PlacedAt)}, {"Slips", strings.Join(r.Slips, ", ")},
		{"Held by", heldBy(r)}, {"Gives up", localTime(r.GivesUpAt)}, {"Check first", suspects(r)},
		{"Waits for", wait(r.Run)}, {"Question", r.Question}, {"Approvers", strings.Join(r.Approvers, ", ")},
		{"Reason", r.Reason}, {"Owner", r.Owner}, {"Event", r.Event}, {"Created", localTime(r.CreatedAt)},
		{"Config", strings.Join(r.Configs, ", ")}, {"Next try", nextTry}, {"Died", localTime(r.DiedAt)}, {"Finished", localTime(r.FinishedAt)},
	} {
		t.addIfSet(fact[0], fact[1])
	}
	t.print(out)
	printOrder(out, r)
	printDifferences(out, r.Differences)
	printVersions(out, r.Versions)
	if len(r.Steps) > 0 {
		heading(out, "Steps")
	}
	for _, step := range r.Steps {
		printStep(out, step)
	}
	printDecisions(out, r.Decisions)
	switch {
	case r.Superseded:
		printValue(out, "Record as it arrived", r.Record)
	case r.FirstRecord == nil:
		printValue(out, "Record", r.Record)
	case r.State != "dead":
		printValue(out, "Record in use", r.FirstRecord)
		printValue(out, "Later record, which takes over once the write is settled", r.Record)
	default:
		printValue(out, "Record that it died on", r.FirstRecord)
		printValue(out, "Later record, which a replay will use", r.Record)
	}
	if advice := advice(r); advice != "" {
		heading(out, Lines(advice))
	}
}

func printStep(out io.Writer, step api.Step) {
	const maxResult = 300
	printf(out, "  %s: %s", joinNonEmpty(" → ", step.Name, step.Destination), step.State)
	printAttempts(out, "    ", step.Attempts)
	printCorrections(out, "    ", step.Corrections)
	printItems(out, step.Items)
	if step.Result != nil {
		printf(out, "    result: %s", mask.Clip(string(step.Result), maxResult))
	}
}

func printAttempts(out io.Writer, indent string, attempts []api.Attempt) {
	var t table
	for _, a := range attempts {
		var lookup, status, delay string
		if a.Lookup {
			lookup = "by lookup"
		}
		if a.Status != 0 {
			status = strconv.Itoa(a.Status)
		}
		if a.DelaySeconds > 0 {
			delay = "next in " + duration(a.DelaySeconds)
		}
		t.add(indent+strconv.Itoa(a.Number), localTime(a.At), joinNonEmpty(" ", a.Outcome, lookup), status,
			joinNonEmpty("; ", a.Reason, delay))
	}
	var rows strings.Builder
	t.print(&rows)
	for i, row := range slices.Collect(strings.Lines(rows.String())) { // each exchange goes under its row
		fmt.Fprint(out, row)
		printExchange(out, indent+"  ", attempts[i].Exchange)
	}
}

func printDecisions(out io.Writer, decisions []api.Decision) {
	var t table
	for _, d := range decisions {
		action := d.Action
		if d.Corrected {
			action += ", corrected"
		}
		if d.NotDone {
			action += ", not done"
		}
		if d.Undo {
			action += ", undo"
		}
		t.add("  "+localTime(d.At), action, d.By, joinNonEmpty("; ", d.Note, edits(d)))
	}
	if len(t) > 0 {
		heading(out, "Decisions")
		t.print(out)
	}
}

// Decided prints where a decision has left a run.
func Decided(out io.Writer, r api.RunDetail) {
	name := fmt.Sprintf("%s (%s)", cmp.Or(r.Label, r.Key), r.ID)
	switch {
	case r.State == "dead":
		printf(out, "%s is %s", name, joinNonEmpty("; ", joinNonEmpty(": ", state(r.Run), r.Reason), owner(r.Run)))
	case wait(r.Run) != "":
		printf(out, "%s waits for %s", name, wait(r.Run))
	case r.Step != "":
		printf(out, "%s is queued for %s", name, call(r.Run))
	default:
		printf(out, "%s is %s", name, state(r.Run))
	}
	for _, id := range r.Became {
		printf(out, "It became %s", id)
	}
}

func owner(r api.Run) string {
	if r.Owner == "" {
		return ""
	}
	return "its owner is " + r.Owner
}
