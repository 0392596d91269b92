package move

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize/english"
)

// A Summary says what a shop's restore has done, and what is left to a person.
type Summary struct {
	Shop string `json:"shop"`
	// Already says that an earlier restore of this backup had finished.
	Already bool `json:"already_restored"`
	// InDoubt says that the shop may have written after the backup.
	InDoubt bool `json:"in_doubt"`
	Events  int  `json:"events"`
	// EarlyEvents counts those that this installation had received for the shop.
	EarlyEvents int `json:"early_events"`
}

// Print writes the summary for a person.
func (s Summary) Print(out io.Writer) {
	if s.Already {
		fmt.Fprintf(out, "%s was restored from this backup already. Nothing has changed.\n", s.Shop)
		return
	}
	fmt.Fprintf(out, "Restored %s with %s, and applied %s that had come here.\n",
		s.Shop, english.Plural(s.Events, "event", ""), english.Plural(s.EarlyEvents, "event", ""))
	if s.InDoubt {
		fmt.Fprintf(out, "\nIt may have written since the backup, so its writes are in doubt, as after any restore.\n"+
			"Stop it in the old installation now:\n  motlan pause %[1]s --moving out\n"+
			"Then, here, dismiss each of these runs whose order was cancelled, and free the others:\n"+
			"  motlan runs --shop %[1]s --class restored\n  motlan replay --shop %[1]s --class restored --note checked\n"+
			"Authorise again any destination with a single-use refresh token.\n", s.Shop)
	}
	fmt.Fprintf(out, "\nIts users are not moved: add them with `motlan user add`. Keep it paused in the old installation, then:\n  motlan resume %s\n", s.Shop)
}
