package plan

import (
	"cmp"
	"slices"

	"github.com/motlan/motlan/internal/core/run"
)

// A record is one record as one flow sees it under each config. A side is nil where the flow does not take it.
type record struct{ before, after *run.Arrival }

func (r record) either() *run.Arrival { return cmp.Or(r.before, r.after) }

func keyless(a *run.Arrival) bool { return a != nil && a.Key.Kind == run.EventKey }

// runID is that of the run which the record has now, or else would have.
func (r record) runID() string {
	if keyless(r.before) && r.after != nil {
		return r.after.RunID()
	}
	return r.either().RunID()
}

// isRekeyed reports whether the new config would not find the record's run.
func (r record) isRekeyed() bool {
	return r.before != nil && r.after != nil && !keyless(r.before) && !keyless(r.after) && r.before.Key != r.after.Key
}

// pair matches the arrivals of one event, and groups them by run.
func pair(before, after []run.Arrival) map[string][]record {
	type place struct {
		flow, wait string
		position   uint32
	}
	var records []*record
	byPlace := map[place]*record{}
	recordOf := func(a *run.Arrival) *record {
		at := place{flow: a.Flow, position: a.Input.Position}
		if a.Callback != nil {
			at.wait = a.Callback.Step
		}
		if byPlace[at] == nil {
			byPlace[at] = new(record)
			records = append(records, byPlace[at])
		}
		return byPlace[at]
	}
	for _, a := range before {
		if a.Key != (run.Key{}) {
			recordOf(&a).before = &a
		}
	}
	for _, a := range after {
		if a.Key == (run.Key{}) {
			continue
		}
		r := recordOf(&a)
		r.after = &a
		// The ledger would find the run under that older form of the key.
		if r.before != nil && slices.Contains(a.OldKeys, run.OldKey{Key: r.before.Key}) {
			a.Key = r.before.Key
		}
	}
	slices.SortStableFunc(records, func(a, b *record) int { return cmp.Compare(a.either().Input.Position, b.either().Input.Position) })
	runs := map[string][]record{}
	for _, r := range records {
		id := r.runID()
		runs[id] = append(runs[id], *r)
	}
	return runs
}

// sizeOf is about what the records take in memory.
func sizeOf(records []record) (size int) {
	const overhead = 1500
	for _, r := range records {
		size += 2 * (len(r.either().Record()) + overhead)
	}
	return size
}
