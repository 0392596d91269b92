package run

import (
	"cmp"
	"time"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An Absence is what else a lookup showed that did not find the write.
type Absence struct {
	// Next is the path of the list's next page, if there is one.
	Next string
	// Unrecognised says that it listed items, and has no `match` to rule them out.
	Unrecognised bool
	// Weak, if set, is why the answer is not good enough to settle a write that was sent.
	Weak phrase.Phrase
	// Age is how long a cache had kept the answer, in whole seconds rounded down. It is nil if no cache said so.
	Age *time.Duration
}

// And adds what the next page showed.
func (a Absence) And(next Absence) Absence {
	if a.Age != nil && (next.Age == nil || *a.Age > *next.Age) {
		next.Age = a.Age
	}
	next.Unrecognised, next.Weak = a.Unrecognised || next.Unrecognised, cmp.Or(a.Weak, next.Weak)
	return next
}

// mustSettle reports whether the lookup must wait for a write in doubt to land.
func (p Policy) mustSettle(step *pb.Step) bool { return p.Lookup && step.GetDoubt().GetFirst() != nil }

// settling is how long that lookup waits. A call that broke off early leaves the destination the rest
// of its time limit too.
func (p Policy) settling(step *pb.Step) time.Duration {
	return p.Settle + time.Duration(step.Doubt.RemainingMs)*time.Millisecond
}

// settlingAfter503 is how much longer the lookup waits for a write that was answered 503. That leaves no doubt
// when the destination itself seems to have said it, but a proxy that passed the write on can look the same.
func (p Policy) settlingAfter503(step *pb.Step, now time.Time) time.Duration {
	if !p.Lookup || step.GetUnavailableAt() == nil {
		return 0
	}
	return max(step.UnavailableAt.AsTime().Add(p.Settle).Sub(now), 0)
}

// objection says why a lookup that found nothing does not show that the write is absent. Its Outcome is Retry
// where asking again may help, Unknown where it takes a person, and OK if there is no objection.
// write is what would be sent now.
func (p Policy) objection(step *pb.Step, seen Absence, write Write, now time.Time) Reply {
	sent := step.GetDoubt().GetFirst()
	switch {
	case sent != nil && sent.Target == nil && sent.RequestHash != write.Hash: // nothing else shows where it went
		return Reply{Outcome: Unknown, Reason: phrase.New("lookup.request_changed")}
	case sent.GetTarget() != nil && retargeted(sent.Target, write.Target):
		return Reply{Outcome: Unknown, Reason: phrase.New("lookup.retargeted")}
	case seen.Unrecognised && !step.GetDeclaredAbsent():
		return Reply{Outcome: Unknown, Reason: phrase.New("lookup.unrecognised")}
	case sent != nil && !seen.Weak.IsZero():
		return Reply{Outcome: Retry, Reason: seen.Weak}
	case seen.Age != nil && p.outdated(step, now.Add(-*seen.Age)):
		return Reply{Outcome: Retry, Reason: phrase.New("lookup.cached", "Seconds", int(seen.Age.Seconds()))}
	}
	return Reply{Outcome: OK}
}

// retargeted reports whether a reload has pointed the lookup away from where a write went. A lookup that was
// edited while the write and the variables stayed the same has been corrected, not moved. Another
// destination with other credentials is another account, even at the same address.
func retargeted(was, is *pb.Target) bool {
	return was.Address != is.Address || was.Lookup != is.Lookup && was.Values != is.Values ||
		was.Destination != is.Destination && was.Credentials != is.Credentials
}

// outdated reports whether an answer may be from before the step's last write had landed. It was given
// up to a second before latest.
func (p Policy) outdated(step *pb.Step, latest time.Time) bool {
	sent, settled := step.GetDoubt().GetSentAt(), step.GetDoubt().GetSettlesAt().AsTime()
	if sent == nil {
		sent = cmp.Or(step.GetDoubt().GetFirst().GetAt(), step.GetUnavailableAt())
		settled = sent.AsTime().Add(p.Settle)
	}
	return sent != nil && (latest.Add(-time.Second).Before(sent.AsTime()) || latest.Before(settled))
}
