package run

import (
	"slices"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// AfterExists ends an attempt whose write was refused as existing, given what the lookup then said.
// A lookup may lag, so the first miss is only a doubt. After a later one, sending again would tell nothing new.
func AfterExists(refusal, lookup Reply, intent *pb.Intent) AttemptEnd {
	switch {
	case lookup.Outcome == OK && lookup.Result != "":
		return AttemptEnd{Reply: Reply{Outcome: OK, Status: refusal.Status, Result: lookup.Result, Exists: true}, Intent: intent}
	case lookup.Outcome == OK && intent.Attempt > 1:
		refusal.Reason = phrase.New("connector.exists").Because(refusal.Reason)
		return AttemptEnd{Reply: refusal, Intent: intent, Lookup: true}
	}
	return AttemptEnd{Reply: refusal, Intent: intent}
}

// wasRefused reports whether an earlier attempt was answered with a refusal. If its reference then exists, that
// attempt may have written after all, with the values of an older record.
func wasRefused(step *pb.Step) bool {
	return slices.ContainsFunc(step.Attempts, func(a *pb.Attempt) bool { return a.Outcome == Failed && !a.Lookup })
}
