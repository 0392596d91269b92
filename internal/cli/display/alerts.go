package display

import (
	"fmt"
	"io"
	"strings"

	"github.com/motlan/motlan/internal/api"
)

// Alerts prints each alert with what to do about it.
func Alerts(out io.Writer, list api.AlertList) {
	if len(list.Alerts) == 0 {
		fmt.Fprintln(out, "No alert is firing.")
	}
	for i, a := range list.Alerts {
		if i > 0 {
			fmt.Fprintln(out)
		}
		printf(out, "%s, since %s", joined(" in ", a.Kind, a.Shop), moment(a.Since))
		fmt.Fprintln(out, "  "+strings.ReplaceAll(Lines(a.Message), "\n", "\n  "))
	}
}
