package run

import (
	"iter"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The directions of a correction. A step's own call has none.
const (
	Amend = pb.Direction_DIRECTION_AMEND
	Undo  = pb.Direction_DIRECTION_UNDO
)

// A Unit names one unit of work, which has its own intent, doubt, attempts and step key.
type Unit struct {
	Step string
	// Item is empty for a step that is one call.
	Item string
	// Revision numbers the corrections. It is 0 for the write itself.
	Revision uint32
}

// A Place is a stored pointer to a unit: a job or a death.
type Place interface {
	GetStep() string
	GetItem() string
	GetRevision() uint32
}

// UnitAt returns the unit that a job is for, or that a run died at.
func UnitAt(p Place) Unit { return Unit{p.GetStep(), p.GetItem(), p.GetRevision()} }

// UnitOf returns the unit whose history s is.
func UnitOf(s *pb.Step) Unit { return Unit{s.GetName(), s.GetItem(), s.GetRevision()} }

// Write returns the unit that u corrects, or u itself.
func (u Unit) Write() Unit { return Unit{Step: u.Step, Item: u.Item} }

// FindStep returns the run's history of a step, or nil if it has none.
func FindStep(r *pb.Run, name string) *pb.Step {
	return first(slices.Values(r.Steps), func(s *pb.Step) bool { return s.Name == name })
}

// Find returns the run's history of a unit, or nil if it has none.
func Find(r *pb.Run, u Unit) *pb.Step {
	found := FindStep(r, u.Step)
	if u.Item != "" {
		found = first(slices.Values(found.GetItems()), func(s *pb.Step) bool { return s.Item == u.Item })
	}
	if u.Revision > 0 {
		found = first(slices.Values(found.GetCorrections()), func(s *pb.Step) bool { return s.Revision == u.Revision })
	}
	return found
}

// Current returns the history of the unit that the run's job is for. It is nil before a step's first attempt.
func Current(r *pb.Run) *pb.Step { return Find(r, UnitAt(r.Job)) }

// ensure is Find for a unit that is about to change. Items and corrections are added before they get a job.
func ensure(r *pb.Run, u Unit) *pb.Step {
	s := Find(r, u)
	if s == nil {
		s = &pb.Step{Name: u.Step}
		r.Steps = append(r.Steps, s)
	}
	return s
}

// Units yields every step, item and correction of a run.
func Units(r *pb.Run) iter.Seq[*pb.Step] {
	return func(yield func(*pb.Step) bool) { visit(r.Steps, yield) }
}

func visit(units []*pb.Step, yield func(*pb.Step) bool) bool {
	for _, s := range units {
		if !yield(s) || s.Items != nil && !visit(s.Items, yield) || s.Corrections != nil && !visit(s.Corrections, yield) {
			return false
		}
	}
	return true
}

func first(units iter.Seq[*pb.Step], matches func(*pb.Step) bool) *pb.Step {
	for s := range units {
		if matches(s) {
			return s
		}
	}
	return nil
}

// Unsettled returns the unit whose write is in flight or in doubt, or nil. A run has at most one.
// The doubt that a dismissal leaves is never settled, and holds nothing up.
func Unsettled(r *pb.Run) *pb.Step {
	if r.Dismissed {
		return nil
	}
	return unsettledAmong(r.Steps)
}

// unsettledAmong is a plain loop, since it goes over every item several times for each item that is written.
func unsettledAmong(units []*pb.Step) (found *pb.Step) {
	for _, s := range units {
		if s.Intent != nil || s.Doubt != nil {
			return s
		}
		if len(s.Items) > 0 {
			found = unsettledAmong(s.Items)
		}
		if found == nil && len(s.Corrections) > 0 {
			found = unsettledAmong(s.Corrections)
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// Written reports whether a step or an item has been written, even if it was undone since.
func Written(s *pb.Step) bool {
	if s.GetSplit() != "" || s.GetRevision() > 0 {
		return false
	}
	return s.GetDone() && !s.Skipped && !s.ReadOnly && !s.Passed || s.GetDoubt() != nil && s.Sent != nil // dismissed in doubt
}

// Wrote reports whether the run has written anything.
func Wrote(r *pb.Run) bool { return first(Units(r), Written) != nil }

// wroteOwn is Wrote without the values of `once`, which are no one order's.
func wroteOwn(r *pb.Run) bool {
	return first(Units(r), func(s *pb.Step) bool { return Written(s) && !s.Shared }) != nil
}

// Result returns a step's result as JSON, or "" if it was not stored. A step with items gives a list of theirs.
func Result(s *pb.Step) string {
	if s.GetSplit() == "" || s.Result != "" {
		return s.GetResult()
	}
	switch results := slices.Collect(ItemResults(s)); {
	case slices.Contains(results, ""):
		return ""
	case s.Split == SplitOnce:
		return strings.Join(results, "") // only the present value is not gone
	default:
		return "[" + strings.Join(results, ",") + "]"
	}
}

// ItemResults yields what each present item adds to its step's Result.
func ItemResults(s *pb.Step) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, item := range s.Items {
			result := item.Result
			if !item.Done || item.Skipped || item.Passed || item.Undone {
				result = "null"
			}
			if !item.Gone && !yield(result) {
				return
			}
		}
	}
}

// ResultsSize is how many bytes of results the run holds.
func ResultsSize(r *pb.Run) (size int) {
	for _, s := range r.Steps {
		size += len(s.Result) + len(s.Callback)
		for _, item := range s.Items { // a correction keeps none
			size += len(item.Result)
		}
	}
	return size
}

// Weight is a run's size in bytes, for judging the memory that it takes. It counts each unit as more than is stored
// of it, since one that has not begun is a few bytes there, and some hundreds in memory.
func Weight(r *pb.Run) int {
	const perUnit = 48
	weight := proto.Size(r)
	for range Units(r) {
		weight += perUnit
	}
	return weight
}
