package config

import (
	"fmt"

	"github.com/motlan/motlan/internal/expr"
)

// RecordReads is what some expressions take from outside, with their text.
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
	var last fmt.Stringer
	for _, read := range reads {
		r.Reads = append(r.Reads, read.Read)
		if source, ok := read.field.(fmt.Stringer); ok && source != last {
			r.Text, last = r.Text+"\n"+source.String(), source
		}
	}
	return r
}
