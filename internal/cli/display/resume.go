package display

import (
	"fmt"
	"io"

	"github.com/motlan/motlan/internal/api"
)

// Resumed prints what `motlan resume --all` did.
func Resumed(out io.Writer, r api.Resumed) {
	for _, d := range r.Resumed {
		fmt.Fprintln(out, Line("Resumed "+d.Destination+" of "+d.Shop+"."))
	}
	if len(r.Resumed) == 0 {
		fmt.Fprintln(out, "Nothing was paused.")
	}
	if r.GapChecked {
		fmt.Fprintln(out, "New runs are no longer in doubt, unless the platform says that the order was created in the gap.")
	}
}
