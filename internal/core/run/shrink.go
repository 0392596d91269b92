package run

import (
	"slices"
	"time"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// DropDetail removes what a run keeps only to show it: its edits, each difference's before and after,
// and all but the newest attempt and correction of each unit. No decision reads them.
func DropDetail(r *pb.Run) {
	for _, d := range r.Decisions {
		d.Edits, d.MoreEdits = nil, d.MoreEdits || d.Edits != nil
	}
	for s := range Units(r) {
		kept := 1
		if openCorrection(s) != nil { // if it is abandoned, the next one is numbered from the one before it
			kept = 2
		}
		s.Attempts, s.Corrections = keepLast(s.Attempts, 1), keepLast(s.Corrections, kept)
		if s.Difference != nil {
			s.Difference.Before, s.Difference.After = "", ""
		}
	}
}

// DropUnbegunItems removes the items that have had no attempt. If there were any, the run becomes a dead letter,
// whose replay lists them again.
func DropUnbegunItems(r *pb.Run, reason phrase.Phrase, now time.Time) {
	var shortened *pb.Step
	for _, s := range r.Steps {
		had := len(s.Items)
		s.Items = slices.DeleteFunc(s.Items, func(item *pb.Step) bool { return item.Made == 0 && !item.Done && item.Difference == nil })
		if len(s.Items) < had {
			s.Unchecked, s.Done, shortened = true, false, s
		}
	}
	if shortened != nil {
		walk{Run: r, now: now}.die(UnitOf(shortened), ClassBusiness, reason)
	}
}
