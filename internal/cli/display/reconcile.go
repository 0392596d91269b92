package display

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/motlan/motlan/internal/api"
)

// Reconciliation prints one report.
func Reconciliation(out io.Writer, r api.Reconciliation) {
	printf(out, "%s %s: %d order(s) checked, %s", r.Shop, r.Flow, r.Checked, summary(r))
	var facts table
	if r.To.After(r.From) {
		facts.addIfSet("Placed", localTime(r.From)+" to "+localTime(r.To))
	} else {
		facts.addIfSet("Placed", "no order is older than grace yet")
	}
	facts.addIfSet("Missing (never came)", strings.Join(r.Missing, ", "))
	facts.addIfSet("Absent (not at the target)", strings.Join(r.Absent, ", "))
	facts.addIfSet("Duplicated (at the target)", strings.Join(r.Duplicated, ", "))
	facts.addIfSet("Incomplete", r.Reason)
	facts.print(out)
	if len(r.Missing) > 0 {
		heading(out, Line("Unless backfill is on, they wait under: motlan runs --shop "+r.Shop+" --class missed"))
	}
}

// Reconciliations prints a row for each report.
func Reconciliations(out io.Writer, list api.Reconciliations) {
	if len(list.Reports) == 0 {
		printf(out, "This flow has not been reconciled yet.")
		return
	}
	rows := table{{"AT", "BY", "CHECKED", "MISSING", "ABSENT", "DUPLICATED", "RESULT"}}
	for _, r := range list.Reports {
		rows.add(localTime(r.At), cmp.Or(r.By, "(daily)"), fmt.Sprint(r.Checked), fmt.Sprint(len(r.Missing)),
			fmt.Sprint(len(r.Absent)), fmt.Sprint(len(r.Duplicated)), joinNonEmpty(": ", summary(r), r.Reason))
	}
	rows.print(out)
}

func summary(r api.Reconciliation) string {
	switch {
	case !r.Complete:
		return "incomplete"
	case r.Omitted > 0:
		return fmt.Sprintf("not clean, with %d more keys than are kept", r.Omitted)
	case !r.Clean():
		return "not clean"
	}
	return "clean"
}
