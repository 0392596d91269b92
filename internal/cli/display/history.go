package display

import (
	"fmt"
	"io"

	"github.com/motlan/motlan/internal/api"
)

// History prints who did what, and under a reload what it changed.
func History(out io.Writer, h api.History) {
	if len(h.Entries) == 0 {
		fmt.Fprintln(out, "Nothing is listed.")
	}
	for _, e := range h.Entries {
		what := joinNonEmpty(": ", e.Text, e.Note)
		if e.Run != "" {
			what += " (" + e.About + ", " + e.Run + ")"
		} else if e.Config != "" {
			what += " (" + e.Config + ")"
		}
		printf(out, "%s", joinNonEmpty("  ", localTime(e.At), e.Shop, what))
		shown := e.Changes[:min(len(e.Changes), maxChangesListed)]
		for _, change := range shown {
			printf(out, "    %s %s", change.Kind, change.Path)
		}
		if e.Partial || len(shown) < len(e.Changes) {
			fmt.Fprintln(out, "    and more; --json lists all that are kept")
		}
	}
	printNextCursor(out, h.Next)
}
