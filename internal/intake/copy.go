package intake

import (
	"slices"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
)

// MayBeEdit reports whether an exact copy of an earlier event may be an edit back to its record, and not a resend.
// A delivery id or a version would have made an edit another event.
func (r Route) MayBeEdit() bool {
	r.Event.Copy = true
	return r.Event.Delivery == "" && !r.hasVersions() && slices.ContainsFunc(r.Plan().Entries, mayBeEdit)
}

// hasVersions settles the usual resend, at a third of the cost of its plan.
func (r Route) hasVersions() bool {
	if r.Source == nil || slices.ContainsFunc(r.Flows, func(f flow.Flow) bool { return f.Version == nil }) {
		return false
	}
	records, err := Split(r.Source, r.Event)
	if err != nil || len(records) != 1 {
		return false
	}
	input := r.Event.Input(0)
	input.EventType = records[0].Type
	return !slices.ContainsFunc(r.Flows, func(f flow.Flow) bool { return !f.HasVersion(input, records[0].Value) })
}

func mayBeEdit(a run.Arrival) bool {
	keyed := a.Key != run.Key{} && a.Key.Kind != run.EventKey
	return keyed && a.Input.Version == "" && a.Callback == nil && !a.Transient
}

// mayBeEdits picks the records of a copy that its runs must see. Of a batch's records for one run only the last
// counts, since the others would look like edits back each time the batch is resent.
func mayBeEdits(entries []run.Arrival) (picked []run.Arrival) {
	seen := map[string]bool{}
	for _, a := range slices.Backward(entries) {
		if id := a.RunID(); mayBeEdit(a) && !seen[id] {
			seen[id], picked = true, append(picked, a)
		}
	}
	slices.Reverse(picked)
	return picked
}
