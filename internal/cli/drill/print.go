package drill

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/cli/display"
)

var consequences = map[string]string{
	byKey:      "key: it is sent again, and the destination knows it by its idempotency key",
	byLookup:   "lookup: Motlan asks the destination, finds the write, and goes on",
	byRepeat:   "repeat: it is sent again and happens twice, as `repeatable` allows",
	byPerson:   "a person: the run waits as a dead letter until someone says whether the write happened",
	byReading:  "it only reads, so it asks again",
	notReached: "not tested: this sample skips the step",
	unsettled:  "not settled: see failure 3",
}

// Print writes one verdict for a person.
func (v Verdict) Print(out io.Writer) {
	mark := "✗"
	if v.Passed {
		mark = "✓"
	}
	var writes []string
	for _, step := range slices.Sorted(maps.Keys(v.Writes)) {
		writes = append(writes, fmt.Sprint(step, ": ", v.Writes[step]))
	}
	fmt.Fprintf(out, "%s %d. %s\n", mark, v.Number, v.Title)
	for _, row := range [][2]string{
		{"played", v.Played}, {"writes", strings.Join(writes, ", ")}, {"seen", v.Seen}, {"why", v.Why},
	} {
		for line := range strings.Lines(row[1]) {
			fmt.Fprintf(out, "     %-7s %s\n", row[0], display.Line(strings.TrimSpace(line)))
		}
	}
}

// PrintSummary writes what follows the verdicts.
func (r Result) PrintSummary(out io.Writer) {
	fmt.Fprintln(out, "\nWhat a lost reply leads to")
	for _, lost := range r.LostReplies {
		fmt.Fprintf(out, "  %-10s %s\n", lost.Step, consequences[lost.LeadsTo])
	}
	fmt.Fprintf(out, "\nFailures survived: %d/%d\n", r.Passed, len(r.Failures))
}
