package display

import (
	"fmt"
	"io"

	"github.com/motlan/motlan/internal/api"
)

// Erased prints what an erasure took or would take, and what it cannot reach.
func Erased(w io.Writer, e api.Erased) {
	verb := "erased"
	if e.DryRun {
		verb = "would erase"
	}
	fmt.Fprintf(w, "%s from %s: %d run(s), %d event(s), %d refused request(s), %d dead letter(s) and notice(s)\n",
		verb, e.Shop, e.Runs, e.Events, e.Refused, e.Messages)
	if e.Unfinished > 0 {
		fmt.Fprintf(w, "%d of the runs had not finished: their remaining steps are never made\n", e.Unfinished)
	}
	if e.Batches > 0 {
		fmt.Fprintf(w, "%d of the events also held other buyers, whose records stay\n", e.Batches)
	}
	fmt.Fprintln(w, "Out of reach:")
	for _, place := range e.Unreached {
		fmt.Fprintln(w, "  -", Lines(place))
	}
}
