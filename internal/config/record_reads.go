package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/expr"
)

// RecordReads is what some expressions take from outside. Text is their source, where the names are
// that a Read does not reach, such as those inside a list.
type RecordReads struct {
	Reads []expr.Read
	Text  string
}

// recordReads covers what a flow checks and sends. Its key is left out, since a correction may not change that.
func (l *loader) recordReads(f *Flow) (r RecordReads) {
	reads := l.readsUnder(&Flow{When: f.When, Rules: f.Rules})
	for _, step := range f.Steps {
		request := *step
		request.Success, request.Rules, request.Lookup = nil, nil, nil // these read a reply
		reads = append(reads, l.ownReads(&request)...)
	}
	rest := map[fmt.Stringer]string{}
	for _, read := range reads {
		r.Reads = append(r.Reads, read.Read)
		source, ok := read.field.(fmt.Stringer)
		if !ok {
			continue
		}
		if _, seen := rest[source]; !seen {
			rest[source] = source.String()
		}
		if read.From == expr.Input && len(read.Path) > 0 { // the order's .id says nothing of an item's
			rest[source] = strings.Replace(rest[source], read.String(), " ", 1)
		}
	}
	r.Text = strings.Join(slices.Sorted(maps.Values(rest)), "\n")
	return r
}
