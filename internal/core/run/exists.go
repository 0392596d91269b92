package run

import (
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// AfterExists ends an attempt whose write was refused as existing, given what the lookup then said.
// A lookup may lag, so the first miss is only a doubt. After a later one, sending again would tell nothing new.
func AfterExists(refusal, lookup Reply, intent *pb.Intent) AttemptEnd {
	switch {
	case lookup.Outcome == OK && lookup.Result != "":
		return AttemptEnd{Reply: Reply{Outcome: OK, Status: refusal.Status, Result: lookup.Result}, Intent: intent}
	case lookup.Outcome == OK && intent.Attempt > 1:
		refusal.Reason = phrase.New("connector.exists").Because(refusal.Reason)
		return AttemptEnd{Reply: refusal, Intent: intent, Lookup: true}
	}
	return AttemptEnd{Reply: refusal, Intent: intent}
}
