package display

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/dryrun"
)

var verdicts = map[string]string{
	dryrun.Dead: "a dead letter", dryrun.Ignored: "ignored", dryrun.Cancels: "cancels its run", dryrun.Duplicate: "a duplicate",
	dryrun.Kept: "kept", dryrun.Changes: "changes its run", dryrun.Stale: "stale", dryrun.Resumes: "ends a wait",
}

const nothingSent = "Nothing was sent."

// Tried prints what would become of one event.
func Tried(out io.Writer, r dryrun.Result) {
	printRecords(out, r, r.Flow+" in "+r.Shop)
	fmt.Fprintln(out, nothingSent)
}

// TriedSeries prints what would become of each sample.
func TriedSeries(out io.Writer, s dryrun.Series) {
	for i, result := range s.Samples {
		printRecords(out, result, fmt.Sprintf("Sample %d, %s: %s in %s", i+1, Line(result.Sample), result.Flow, result.Shop))
	}
	fmt.Fprintln(out, nothingSent)
}

func printRecords(out io.Writer, r dryrun.Result, title string) {
	for i, record := range r.Records {
		fmt.Fprintf(out, "%s, record %d of %d\n", title, i+1, len(r.Records))
		fact(out, "event", record.Type)
		fact(out, "key", cmp.Or(record.Key, "none"))
		fact(out, "label", record.Label)
		if record.Started && len(record.Steps) > 0 {
			printChecks(out, r.Applied.Flow)
		}
		if record.Outcome != dryrun.Runs {
			fact(out, "verdict", verdicts[record.Outcome]+": "+record.Reason)
		}
		fact(out, "run", standing(record))
		for _, step := range record.Steps {
			printTriedStep(out, step, 1+slices.IndexFunc(r.Applied.Steps, func(s *config.Step) bool { return s.Name == step.Name }))
		}
		for _, difference := range record.Differences {
			printTriedDifference(out, difference)
		}
		fmt.Fprintln(out)
	}
}

func standing(r dryrun.Record) string {
	if r.State != "" && len(r.Differences) > 0 {
		return r.State + ", and in the inbox as changed"
	}
	return r.State
}

func printChecks(out io.Writer, f *config.Flow) {
	when, rules := "always", "none"
	if f.When != nil {
		when = "`" + f.When.String() + "` holds"
	}
	if len(f.Rules) > 0 {
		rules = english.Plural(len(f.Rules), "rule", "") + ", none broken"
	}
	fact(out, "when", when)
	fact(out, "rules", rules)
}

func fact(out io.Writer, name, value string) {
	if value != "" {
		fmt.Fprintf(out, "  %-8s %s\n", name, Line(value))
	}
}

func detail(out io.Writer, name, value string) {
	if value != "" {
		fmt.Fprintf(out, "    %-8s %s\n", name, Line(value))
	}
}

func printTriedStep(out io.Writer, s dryrun.Step, number int) {
	title := fmt.Sprintf("Step %d, %s", number, nameOf(s.Name, s.Item))
	if s.Correction != "" {
		title += ", " + s.Correction
	}
	if s.Destination != "" {
		title += ", to " + s.Destination
	}
	fmt.Fprintf(out, "\n  %s\n", title)
	switch {
	case s.Skipped:
		fmt.Fprintln(out, "    skipped: its `when` does not hold")
	case s.Shared:
		fmt.Fprintln(out, "    not sent: an earlier run writes this value, and shares its result")
	case s.Wait != nil:
		printTriedWait(out, *s.Wait)
	}
	if s.Lookup != nil {
		printRequest(out, *s.Lookup, "lookup")
	}
	for _, request := range s.Requests {
		printRequest(out, request, "request")
	}
}

func nameOf(step, item string) string {
	if item == "" {
		return step
	}
	return step + " for " + Line(item)
}

func printTriedWait(out io.Writer, w dryrun.Wait) {
	detail(out, "waits", "for "+w.For)
	detail(out, "asks", w.Question)
	switch {
	case w.End == dryrun.Met:
		detail(out, "ends", "a sample has brought that")
	case w.End == dryrun.Late:
		detail(out, "ends", "no sample brings that, so `late: continue` gives null")
	case w.End == dryrun.Assumed && w.Question != "":
		detail(out, "ends", "taken as approved")
	case w.End == dryrun.Assumed:
		detail(out, "ends", "taken as passed")
	case w.Source != "":
		detail(out, "stops", "here, until a later sample is that record; give one as "+w.Source+"=FILE")
	default:
		detail(out, "stops", "here, until it holds for a later sample")
	}
}

func printTriedDifference(out io.Writer, d dryrun.Difference) {
	fmt.Fprintf(out, "\n  Left to a person: %s\n", cmp.Or(nameOf(d.Step, d.Item), "the whole run"))
	detail(out, "why", d.Cause+", and "+d.Why)
	detail(out, "before", string(d.Before))
	detail(out, "after", string(d.After))
}

func printRequest(out io.Writer, r dryrun.Request, role string) {
	lines := []string{r.Method + " " + r.URL}
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		lines = append(lines, name+": "+r.Headers[name])
	}
	body := bytes.NewBufferString(r.Text)
	_ = json.Indent(body, r.JSON, "", "  ") // with no JSON it adds nothing
	for _, line := range slices.AppendSeq(lines, strings.Lines(Lines(body.String()))) {
		fmt.Fprintf(out, "    %-8s %s\n", role, Lines(strings.TrimSuffix(line, "\n")))
		role = ""
	}
	if r.Before != nil {
		detail(out, "before", r.Before.Method+" "+r.Before.URL+", whose example is used here")
	}
	if r.Signs != "" {
		detail(out, "signs", strconv.Quote(r.Signs)) // quoted, since each space and line break counts
	}
}
