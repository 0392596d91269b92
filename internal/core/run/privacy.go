package run

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/mask"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// MaskedFormat is the first format in which keys and labels are masked when their record arrives.
const MaskedFormat = 4

const keptReveals = 100

// ShownKey returns the run's key as people see it. Its label is stored that way.
func ShownKey(r *pb.Run) string { return cmp.Or(r.MaskedKey, r.Key) }

// ShownKey returns the record's key as people see it.
func (a Arrival) ShownKey() string { return cmp.Or(a.maskedKey(), a.Key.Text) }

func (a Arrival) maskedKey() string {
	if a.Key.Kind == EventKey {
		return ""
	}
	return a.MaskedKey
}

// maskNames masks the key and the label of a run from before MaskedFormat, by their shapes.
func maskNames(r *pb.Run) {
	if shown := mask.UnjudgedKey(r.Key); shown != r.Key && !r.Keyless {
		r.MaskedKey = shown
	}
	r.Label = mask.UnjudgedLabel(r.Label)
}

// Reveal notes that a person has seen the run's personal data. Reveals are kept apart from decisions, and whoever has
// made the most loses the oldest, so that repeating one pushes nobody else's out.
func Reveal(r *pb.Run, act Act) {
	r.Reveals = append(r.Reveals, &pb.Decision{Action: pb.Action_ACTION_REVEAL, By: act.By, Note: act.Note, At: timestamppb.New(act.At)})
	if len(r.Reveals) <= keptReveals {
		return
	}
	counts := map[string]int{}
	for _, reveal := range r.Reveals {
		counts[reveal.By]++
	}
	dropped := slices.MaxFunc(r.Reveals, func(a, b *pb.Decision) int { return counts[a.By] - counts[b.By] })
	r.Reveals = slices.DeleteFunc(r.Reveals, func(reveal *pb.Decision) bool { return reveal == dropped })
}

// Acts lists the run's decisions and reveals, oldest first.
func Acts(r *pb.Run) []*pb.Decision {
	acts := slices.Concat(r.Decisions, r.Reveals)
	slices.SortStableFunc(acts, func(a, b *pb.Decision) int { return a.At.AsTime().Compare(b.At.AsTime()) })
	return acts
}

// PersonalSince is when a finished run last took in personal data. It is nil if the run has expired, or is still needed
// whole.
func PersonalSince(r *pb.Run) *timestamppb.Timestamp {
	if r.Expired || !Finished(r) || IsChanged(r) || NeedsChangeNotice(r) {
		return nil
	}
	if received := Newest(r).GetReceivedAt(); received.AsTime().After(r.FinishedAt.AsTime()) {
		return received
	}
	return r.FinishedAt
}

// Expire removes the personal data that a finished run has no more use for, whatever its flow.
func Expire(r *pb.Run) {
	DropShown(r)
	r.Key, r.Expired = ShownKey(r), true
	for _, reveal := range r.Reveals {
		reveal.Note = "" // a finished run has no record to mask it by
	}
	for s := range Units(r) {
		if s.Answers = nil; s.Difference != nil {
			s.Difference.Before, s.Difference.After = "", ""
		}
	}
}

// renew gives an expired run its key back from a record that has come for it, since steps read $key.
func renew(r *pb.Run, a Arrival) {
	if r.Expired {
		r.Key, r.Expired = a.Key.Text, false
	}
}
