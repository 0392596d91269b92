package run

import (
	"github.com/motlan/motlan/internal/core/exchange"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// keepExchange adds what was sent and answered to a unit's newest attempt, and keeps the unit within its room.
func keepExchange(r *pb.Run, step *pb.Step, end AttemptEnd) {
	step.Attempts[len(step.Attempts)-1].Exchange = end.Exchange
	room := exchange.UnitRoom
	if end.Outcome == OK && step.Item != "" {
		room = min(room, exchange.StepRoom/len(FindStep(r, step.Name).Items))
	}
	exchange.Fit(step.Attempts, room)
}

// DropShown removes the personal data that a run keeps only to show it or to be found by: its attempts' exchanges, the
// values that people corrected, and its buyer. It reports whether there was any.
func DropShown(r *pb.Run) (changed bool) {
	changed = DropExchanges(r)
	for _, d := range r.Decisions {
		changed, d.Edits = changed || d.Edits != nil, nil
	}
	if s := r.Summary; s != nil {
		changed, s.Buyer, s.Contacts = changed || s.Buyer != "" || s.Contacts != nil, "", nil
	}
	return changed
}

// DropExchanges removes what each attempt sent and got back, and reports whether there was any.
func DropExchanges(r *pb.Run) (changed bool) {
	for s := range Units(r) {
		for _, a := range s.Attempts {
			if a.Exchange != nil {
				changed, a.Exchange = true, nil
			}
		}
	}
	return changed
}
