package display

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
)

// maxBody is how many characters of a request or a reply are printed. --json has all that is kept.
const maxBody = 600

func total(r api.Run) string { return joinNonEmpty(" ", r.Total, r.Currency) }

func printByBuyer(out io.Writer, byBuyer string) {
	switch byBuyer {
	case api.BuyerRecorded:
		printf(out, "This search by buyer was recorded. It finds an order only while its event is kept.")
	case api.BuyerRefused:
		printf(out, "Buyers were not searched: that needs the role operator.")
	}
}

func heldBy(r api.RunDetail) string {
	var reasons []string
	for _, shut := range r.Shut {
		reasons = append(reasons, joinNonEmpty(" until ", shut.Kind+" of "+r.Destination, localTime(shut.Until)))
	}
	return strings.Join(reasons, "; ")
}

// suspects spells each path as jq does.
func suspects(r api.RunDetail) string {
	paths := make([]string, len(r.Suspects))
	for i, path := range r.Suspects {
		for _, name := range path {
			if _, err := strconv.Atoi(name); err == nil {
				paths[i] += "[" + name + "]"
			} else {
				paths[i] += expr.Read{From: expr.Input, Path: []string{name}}.String()
			}
		}
	}
	return strings.Join(paths, ", ")
}

// printOrder prints the order's items, its other runs, and a write that may have happened.
func printOrder(out io.Writer, r api.RunDetail) {
	if len(r.Lines) > 0 {
		heading(out, "Items")
		var t table
		for _, l := range r.Lines[:min(len(r.Lines), maxListed)] {
			t.add("  "+l.Quantity, mask.Clip(l.SKU, maxCell), mask.Clip(l.Title, maxCell), l.Price)
		}
		if t.print(out); len(r.Lines) > maxListed {
			printf(out, "  and %d more; --json has them all", len(r.Lines)-maxListed)
		}
	}
	if len(r.Related) > 0 {
		heading(out, "In other flows")
		var t table
		for _, other := range r.Related {
			t.add("  "+other.Flow, state(other), other.ID)
		}
		t.print(out)
	}
	if r.InDoubt != nil {
		heading(out, "The write that may have happened")
		printExchange(out, "  ", r.InDoubt)
	}
}

// printExchange prints nothing for nil.
func printExchange(out io.Writer, indent string, x *api.Exchange) {
	if x == nil {
		return
	}
	printf(out, "%s> %s", indent, joinNonEmpty(" ", x.Method, x.Path, body(x.Request, x.RequestSize)))
	if x.DurationMs > 0 {
		printf(out, "%s< %s", indent, joinNonEmpty(" ", body(x.Reply, x.ReplySize), fmt.Sprintf("(%d ms)", x.DurationMs)))
	}
}

func body(json []byte, wholeSize int) string {
	text := mask.Clip(string(json), maxBody)
	if wholeSize > 0 {
		return fmt.Sprintf("%s (the beginning of %d bytes)", text, wholeSize)
	}
	return text
}

func edits(d api.Decision) string {
	var changes []string
	for _, f := range d.Edits[:min(len(d.Edits), maxListed)] {
		changes = append(changes, fmt.Sprintf("%s: %s → %s", strings.Join(f.Path, "."),
			cmp.Or(mask.Clip(string(f.Before), maxCell), "nothing"), cmp.Or(mask.Clip(string(f.After), maxCell), "nothing")))
	}
	if d.MoreEdits || len(d.Edits) > maxListed {
		changes = append(changes, "and more")
	}
	return strings.Join(changes, "; ")
}
