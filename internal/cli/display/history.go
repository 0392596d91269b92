package display

import (
	"fmt"
	"io"
	"strings"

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

// Reloaded prints what a reload changed, and what it leaves to do.
func Reloaded(out io.Writer, done api.Reloaded) {
	printf(out, "reloaded: %d shop(s), %d flow(s), config %s", done.Shops, done.Flows, done.Config)
	if ConfigChanges(out, done.Changes); len(done.Changes) == 0 {
		fmt.Fprintln(out, "Nothing changed.")
	}
	if len(done.UsersWithoutShop) > 0 {
		printf(out, "! These users have no shop left: %s. Use `motlan user set` or `motlan user disable`.",
			strings.Join(done.UsersWithoutShop, ", "))
	}
	for _, name := range done.Lagging {
		printf(out, "! %s still has the old config. If it is cut off from NATS, it catches up before it acts; if not, see its log.", name)
	}
}
