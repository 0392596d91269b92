package pages

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
)

// fieldGroups are a correction's fields, in the order in which they are likely to be wanted.
type fieldGroups struct {
	Suspects, Read, Rest []field
	// RestOpen says that there is nothing else to show, or that the visitor has typed there.
	RestOpen bool
}

// Groups sorts the form's fields. Of those that the flow reads, the masked ones come last.
func (c correction) Groups() (g fieldGroups) {
	var masked []field
	for _, f := range c.Form.Fields {
		switch {
		case indexOf(c.Suspects, f) >= 0:
			f.Aside = titleBeside(c.Form.Fields, f)
			g.Suspects = append(g.Suspects, f)
		case indexOf(c.Read, f) < 0:
			g.Rest, g.RestOpen = append(g.Rest, f), g.RestOpen || f.Text != shownText(f.value)
		case f.value == mask.Hidden:
			masked = append(masked, f)
		default:
			g.Read = append(g.Read, f)
		}
	}
	slices.SortStableFunc(g.Suspects, func(a, b field) int { return indexOf(c.Suspects, a) - indexOf(c.Suspects, b) })
	g.Read = append(g.Read, masked...)
	g.RestOpen = g.RestOpen || len(g.Rest) == len(c.Form.Fields)
	return g
}

func indexOf(paths [][]string, f field) int {
	return slices.IndexFunc(paths, func(path []string) bool { return slices.Equal(path, f.path) })
}

// titleBeside returns the name of the product that a field belongs to, if it does.
func titleBeside(fields []field, f field) string {
	if len(f.path) < 2 {
		return ""
	}
	for _, name := range []string{"title", "ProductName", "name"} {
		path := append(slices.Clone(f.path[:len(f.path)-1]), name)
		i := slices.IndexFunc(fields, func(other field) bool { return slices.Equal(other.path, path) })
		if i >= 0 && fields[i].Name != f.Name && !strings.Contains(expr.Text(fields[i].value), mask.Hidden) {
			return expr.Text(fields[i].value)
		}
	}
	return ""
}
