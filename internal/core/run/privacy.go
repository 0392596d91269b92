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
