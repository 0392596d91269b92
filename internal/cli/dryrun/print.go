package dryrun

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/motlan/motlan/internal/cli/display"
)

var verdicts = map[string]string{
	Dead: "a dead letter", Ignored: "ignored", Cancels: "cancels its run", Duplicate: "a duplicate",
}

// Print writes the result for a person.
func (r Result) Print(out io.Writer) {
	for i, record := range r.Records {
		fmt.Fprintf(out, "%s in %s, record %d of %d\n", r.Flow, r.Shop, i+1, len(r.Records))
		fact(out, "event", record.Type)
		fact(out, "key", cmp.Or(record.Key, "none"))
		fact(out, "label", record.Label)
		if len(record.Steps) > 0 {
			r.printChecks(out)
		}
		if record.Outcome != Runs {
			fact(out, "verdict", verdicts[record.Outcome]+": "+record.Reason)
		}
		for n, step := range record.Steps {
			step.print(out, n+1)
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, "Nothing was sent.")
}

func (r Result) printChecks(out io.Writer) {
	when, rules := "always", "none"
	if r.flow.When != nil {
		when = "`" + r.flow.When.String() + "` holds"
	}
	if len(r.flow.Rules) > 0 {
		rules = english.Plural(len(r.flow.Rules), "rule", "") + ", none broken"
	}
	fact(out, "when", when)
	fact(out, "rules", rules)
}

func fact(out io.Writer, name, value string) {
	if value != "" {
		fmt.Fprintf(out, "  %-8s %s\n", name, display.Line(value))
	}
}

func (s Step) print(out io.Writer, number int) {
	fmt.Fprintf(out, "\n  Step %d, %s, to %s\n", number, s.Name, s.Destination)
	if s.Skipped {
		fmt.Fprintln(out, "    skipped: its `when` does not hold")
	}
	if s.Lookup != nil {
		s.Lookup.print(out, "lookup")
	}
	for _, request := range s.Requests {
		request.print(out, "request")
	}
}

func (r Request) print(out io.Writer, role string) {
	lines := []string{r.Method + " " + r.URL}
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		lines = append(lines, name+": "+r.Headers[name])
	}
	body := bytes.NewBufferString(r.Text)
	_ = json.Indent(body, r.JSON, "", "  ") // with no JSON it adds nothing
	for _, line := range slices.AppendSeq(lines, strings.Lines(display.Lines(body.String()))) {
		fmt.Fprintf(out, "    %-8s %s\n", role, display.Lines(strings.TrimSuffix(line, "\n")))
		role = ""
	}
}
