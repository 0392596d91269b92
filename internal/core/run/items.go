package run

import (
	"cmp"
	"slices"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// MaxItems bounds the items of one step. With those that are gone, a run keeps up to twice as many.
const MaxItems = 2000

// SplitOnce is the Split of a step with `once`. It has one item for each value that its run has had.
const SplitOnce = "once"

// fitSplit reports whether a step's history can go on under the plan. If the flow now splits a finished step in another
// way, its items can no longer be told apart, so it becomes one write whose changes go to a person. s may be nil.
func fitSplit(p PlannedStep, s *pb.Step) bool {
	switch {
	case s.GetSplit() == "" || s.Split == p.Split:
	case !slices.ContainsFunc(s.Items, func(item *pb.Step) bool { return Written(item) || item.Doubt != nil }):
		s.Split, s.Items, s.Done, s.Unchecked = "", nil, false, false
	case !s.Done:
		return false
	default:
		joinItems(s)
	}
	return true
}

func joinItems(s *pb.Step) {
	s.Result = Result(s)
	s.Split, s.Items, s.ByHand = "", nil, true
}

// items goes through a step that writes for each item, or once for a value.
func (w walk) items(p PlannedStep) (busy bool) {
	s := ensure(w.Run, Unit{Step: p.Step})
	if s.Split == "" && w.halted() {
		return false
	}
	if s.Split == "" || s.Unchecked {
		if refusal := w.listItems(p, s); refusal != nil && !w.halted() {
			return w.die(UnitOf(s), refusal.Class, refusal.Reason)
		}
	}
	for _, item := range s.Items {
		if item.Done && item.Difference == nil { // as most are, each time the walk comes by
			continue
		}
		if w.unit(p, UnitOf(item), item) {
			s.Done = s.Done && item.Done
			return true
		}
	}
	s.Done = s.Done || !w.halted()
	return false
}

// listItems brings a step's items in line with the record, and compares those that are written.
func (w walk) listItems(p PlannedStep, s *pb.Step) *Refusal {
	if w.Input.Refusal != nil && len(s.Items) == 0 { // a broken rule explains the record better than what trips over it
		return &Refusal{w.Input.Refusal.Class, phrase.From(w.Input.Refusal)}
	}
	now := p.Evaluator.For(w.Run, w.now)
	if !slices.ContainsFunc(s.Items, func(item *pb.Step) bool { return item.Made > 0 || item.Done && !item.Skipped }) {
		if c := now.Condition(); !c.Failure.IsZero() {
			return &Refusal{ClassConfig, c.Failure}
		} else if !c.Holds {
			skip(s)
			s.Split, s.Items, s.Unchecked = "", nil, false
			return nil
		}
	}
	keys, refusal := now.Items()
	if refusal != nil && !w.halted() {
		return refusal
	}
	unseal(w.Run, s, keys)
	items := arrange(s, keys, p.Split == SplitOnce)
	if len(items) > 2*MaxItems {
		return &Refusal{ClassBusiness, phrase.New("run.too_many_gone", "Step", p.Step, "Limit", 2*MaxItems)}
	}
	s.Split, s.Items, s.Unchecked, s.Result = p.Split, items, false, ""
	for _, item := range items {
		w.checkItem(s, item, now)
	}
	return refusal
}

// arrange returns the items that are gone, and then one for each key. Those that are gone come first, so that what
// they held is free before another item needs it.
func arrange(s *pb.Step, keys []string, shared bool) (items []*pb.Step) {
	known := make(map[string]*pb.Step, len(s.Items))
	for _, item := range s.Items {
		known[item.Item] = item
	}
	present := make([]*pb.Step, len(keys))
	for i, key := range keys {
		present[i] = cmp.Or(known[key], &pb.Step{Name: s.Name, Item: key, Shared: shared})
		present[i].Gone = false
		delete(known, key)
	}
	for _, item := range s.Items {
		if known[item.Item] != nil && (item.Made > 0 || Written(item)) {
			item.Gone = true
			items = append(items, item)
		}
	}
	return append(items, present...)
}

func (w walk) checkItem(s, item *pb.Step, now Evaluation) {
	switch {
	case item.Passed:
	case item.Skipped:
		item.Done, item.Skipped = false, false // its job asks the step's `when` again
	case item.Shared:
	case item.Gone && (item.Undone || !Written(item)):
		resolve(item)
	case item.Gone:
		item.Difference = cmp.Or(item.Difference, &pb.Difference{})
		item.Unchecked, item.Difference.Declined = false, false
		setCause(item.Difference, pb.Mismatch_MISMATCH_GONE)
	case Written(item):
		w.check(item, now.View(item.Item))
	case w.Dismissed && s.Done:
		item.Difference = cmp.Or(item.Difference, &pb.Difference{})
		item.Difference.After = now.View(item.Item).Shown
		w.leaveToPerson(item.Difference, pb.Mismatch_MISMATCH_WANTED, pb.Manual_MANUAL_DISMISSED)
	}
}

// outdateItems is outdate for a step with items. Where an edit of `each` makes the old record give other items than
// the step had, the new ones are never written, and those that it no longer gives are left to a person.
func (w walk) outdateItems(s *pb.Step, old Evaluation) {
	s.Unchecked = true
	if s.Split == SplitOnce {
		return
	}
	listed, refusal := old.Items()
	unseal(w.Run, s, listed)
	unmatched := make(map[string]bool, len(listed))
	for _, key := range listed {
		unmatched[key] = true
	}
	hasOld := w.Input.Record != "" && refusal == nil
	for _, item := range s.Items {
		if Written(item) {
			item.ByHand = item.ByHand || hasOld && !item.Gone && !unmatched[item.Item]
			w.noteBefore(item, old)
		}
		delete(unmatched, item.Item)
	}
	for _, key := range listed {
		if hasOld && s.Done && unmatched[key] {
			s.Items = append(s.Items, &pb.Step{Name: s.Name, Item: key, Done: true, Passed: true})
		}
	}
}
