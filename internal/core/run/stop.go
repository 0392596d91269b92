package run

import (
	"cmp"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Stop is why a run first needed a person. An approval is none.
type Stop struct {
	// Class is that of a death, or NeedsChanged. It is empty if the run has never stopped.
	Class  string
	Reason phrase.Phrase
	// ResolvedIn is the time from then to the last decision. It is zero while the run still needs one, or if that is not known.
	ResolvedIn time.Duration
}

// FirstStop reads the run's history.
func FirstStop(r *pb.Run) (s Stop) {
	var first *pb.Death
	var last *pb.Decision
	for _, d := range r.Decisions {
		if first = cmp.Or(first, d.Death); d.Action == pb.Action_ACTION_CONFIRM || d.Death != nil && resolves(d.Action) {
			last = d
		}
	}
	since := r.Change.GetAt()
	switch first = cmp.Or(first, r.Death); {
	case first != nil:
		s.Class, s.Reason, since = first.Class.Name(), phrase.From(first), first.At
	case last != nil || IsChanged(r):
		s.Class = NeedsChanged
	}
	if last != nil && since != nil && r.State != Dead && !IsChanged(r) {
		s.ResolvedIn = max(last.At.AsTime().Sub(since.AsTime()), 0)
	}
	return s
}

func resolves(action pb.Action) bool {
	return action != pb.Action_ACTION_ASSIGN && action != pb.Action_ACTION_REVEAL
}

// LastBatch names the newest bulk decision that took the run, if any.
func LastBatch(r *pb.Run) string {
	for _, d := range slices.Backward(r.Decisions) {
		if d.Batch != "" {
			return d.Batch
		}
	}
	return ""
}
