package run

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The outcomes of a call.
const (
	OK        = pb.Outcome_OUTCOME_DONE
	Retry     = pb.Outcome_OUTCOME_RETRY   // nothing was written; try again later
	Wait      = pb.Outcome_OUTCOME_WAIT    // the destination asks all callers to hold off
	Auth      = pb.Outcome_OUTCOME_AUTH    // the credentials were refused
	Failed    = pb.Outcome_OUTCOME_FAILED  // the data was refused
	Unknown   = pb.Outcome_OUTCOME_UNKNOWN // the write may have happened
	BadOutput = pb.Outcome_OUTCOME_BAD_OUTPUT
)

const (
	keptAttempts  = 20
	maxBadOutputs = 2
)

// Said names the value, in a Reply's Reason, that holds the destination's own message.
const Said = "Said"

// A Reply is a classified answer, or the lack of one.
type Reply struct {
	Outcome pb.Outcome
	Status  int
	Reason  phrase.Phrase
	// Result is JSON: the reply's body, or the first item that a lookup found.
	// It is empty when there is none, as after a lookup that found nothing.
	Result string
	// Refusal is the body of a reply that is no success, without the call's token and signature.
	Refusal string
	// RetryAfter is the delay that the destination asked for, if any.
	RetryAfter time.Duration
	// Absence is set by a lookup that found nothing.
	Absence Absence
	// Recognised marks a write that an earlier call had made under the same step key, and Differs one that it made
	// with other values. Absent marks a write that failed, and has shown that no earlier call made it.
	Recognised, Differs, Absent bool
	// Exists marks a write that was refused because it is there already. If its step has a lookup, it is unknown until
	// that has found it.
	Exists bool
	// MaybeAuth marks an unknown outcome that is also how the destination refuses a token.
	MaybeAuth bool
	// Unavailable marks a 503.
	Unavailable bool
	// NoCredit marks a wait for an account that has run out of credit.
	NoCredit bool
	// Again marks a read that was refused for its form, and is to be made again at once. It will then take another.
	Again bool
	// Cost is what the reply says the call cost, where the config reads it from there.
	Cost float64
}

// An AttemptEnd is how one attempt ended.
type AttemptEnd struct {
	Reply
	Unit
	// Intent is the claim under which the write was sent; nil for a lookup or a read.
	Intent *pb.Intent
	Lookup bool
	// Probe marks an attempt that tested an open breaker: its failure is the destination's, not the run's.
	Probe bool
	// Renewed marks refused credentials that have been renewed since, so that one more try is due at once.
	Renewed bool
	// Exchange is nil if no call was made.
	Exchange *pb.Exchange
}

// ShowsHealth reports whether the attempt says anything about the destination's health. A lookup that answers
// does not, since reads are often up while writes are down.
func (e AttemptEnd) ShowsHealth() bool { return !e.Lookup || e.Outcome != OK && e.Outcome != Unknown }

// Record applies the end of an attempt and decides the run's next move. It returns the entry added
// to the step's history, or nil if the end came too late to matter and r is unchanged.
func Record(r *pb.Run, plan Plan, p Policy, end AttemptEnd, now time.Time) *pb.Attempt {
	step := Find(r, end.Unit)
	late := end.Intent != nil && step.GetIntent().GetClaim() != end.Intent.Claim
	if late && (end.Outcome != OK || step == nil || step.Done && !step.Skipped) {
		return nil
	}
	step = ensure(r, end.Unit)
	entry := addAttempt(step, end, now)
	keepExchange(r, step, end)
	if r.Job != nil {
		r.Job.Losses = 0 // the job did not stop its writer
	}
	if end.Outcome == OK {
		succeed(r, step, plan, p, end, now)
		return entry
	}
	if end.Outcome == Unknown && end.Intent != nil {
		doubt(r, step, end.Reason, now)
	} else if end.Unavailable && end.Intent != nil {
		step.UnavailableAt = timestamppb.New(now)
	}
	if step.Intent = nil; end.Absent && end.Intent != nil {
		step.Doubt = nil
	}
	entry.DelayMs = uint64(fail(r, step, plan, p, end, now).Milliseconds())
	return entry
}

func addAttempt(step *pb.Step, end AttemptEnd, now time.Time) *pb.Attempt {
	number := end.Intent.GetAttempt()
	if end.Intent == nil {
		step.Made++
		number = step.Made
	}
	entry := &pb.Attempt{
		Number: number, At: timestamppb.New(now), Outcome: end.Outcome,
		Lookup: end.Lookup, Status: uint32(end.Status),
		Reason: end.Reason.String(), Phrase: end.Reason.Stored(),
	}
	step.Attempts = keepLast(append(step.Attempts, entry), keptAttempts)
	return entry
}

func succeed(r *pb.Run, step *pb.Step, plan Plan, p Policy, end AttemptEnd, now time.Time) {
	sent := step.Pending
	if sent == nil { // a read, or a write that only the lookup has seen
		sent = plan.view(r, end.Unit, now).Sent
	}
	// Without an intent or a doubt nothing kept the record from changing, and the write may be that of any attempt.
	unsure := step.Pending != nil && step.Intent == nil && step.Doubt == nil
	unseen := step.UnseenDoubted && step.Doubt != nil && end.Lookup
	// A write that none of this run's attempts accounts for may be of another record, and may have been corrected since.
	foreign := end.Recognised && (step.UnseenDoubted || step.Doubt == nil) && !step.Shared
	if unseen = unseen || foreign; foreign && end.Differs || end.Exists && p.Resends && wasRefused(step) {
		sent, unsure = &pb.Sent{Unknown: true}, true
	}
	happened(r, step, sent)
	if step.ReadOnly = p.Reads; step.Revision == 0 { // amending never replaces a result
		step.Result = end.Result
	}
	write := Find(r, end.Write())
	if write.ByHand = write.ByHand || unseen; unsure && !write.Undone {
		write.Difference = &pb.Difference{Uncompared: true}
		write.Unchecked, FindStep(r, end.Step).Unchecked = true, true
	}
	switch {
	case r.State == Dead && (Unsettled(r) != nil || !plan.isDoneBy(r)): // a late success; only a person restarts a dead letter
		late := phrase.New("run.late_success", "Step", step.Name)
		r.Death.Reason, r.Death.Phrase = late.String(), late.Stored()
	case r.Job != nil && Unsettled(r) != nil: // a late success, while another unit is at work
	default:
		if r.Job != nil {
			r.State = Running
		}
		advance(r, plan, now)
	}
}

// isDoneBy reports whether the run has nothing left to send.
func (p Plan) isDoneBy(r *pb.Run) bool {
	return r.Later == nil && !Withdrawn(r) &&
		!slices.ContainsFunc(p, func(s PlannedStep) bool { return !FindStep(r, s.Step).GetDone() })
}

// fail is the outcome table. It returns the delay before the next attempt.
func fail(r *pb.Run, step *pb.Step, plan Plan, p Policy, end AttemptEnd, now time.Time) time.Duration {
	outcome := end.Outcome
	step.Refused = step.Refused || end.Intent != nil && !p.Transactional && !p.Resends && (outcome == Failed || outcome == Auth)
	r.State = Waiting
	switch {
	case step.Doubt == nil && Withdrawn(r) && step.Direction != Undo:
		advance(r, plan, now)
	case step.Doubt == nil && outcome == Failed && r.Later != nil: // what was refused is out of date
		rewind(step)
		r.Job = nil
		advance(r, plan, now)
	case outcome == Unknown && end.Lookup:
		step.Doubt = cmp.Or(step.Doubt, &pb.Doubt{Reason: end.Reason.String(), Phrase: end.Reason.Stored()})
		Kill(r, ClassUnknown, end.Reason, now)
	case outcome == Unknown && step.Doubt != nil && !p.Lookup && !p.Repeatable && !step.Doubt.First.GetKeyed():
		killSettled(r, ClassUnknown, end.Reason, now)
	case outcome == Failed:
		step.Result, step.Answers = end.Result, nil // what a rule refused, for a person to overrule
		killSettled(r, ClassBusiness, end.Reason, now)
	case outcome == BadOutput:
		if step.BadOutputs++; step.BadOutputs >= maxBadOutputs {
			Kill(r, ClassBadOutput, end.Reason, now)
		}
	case outcome == Auth && end.Renewed:
	case outcome == Wait || end.Probe:
		Requeue(r) // the gate does the waiting; a fresh job goes to the back with its deliveries unused
	case outcome == Auth:
		killSettled(r, ClassAuth, end.Reason, now)
	default:
		return backOff(r, step, p, end, now)
	}
	return 0
}

func backOff(r *pb.Run, step *pb.Step, p Policy, end AttemptEnd, now time.Time) time.Duration {
	step.Used++
	delay := p.Backoff.After(step.Used, jitter(r, step))
	if int(step.Used) >= p.Attempts {
		if !p.mustSettle(step) || end.Intent == nil {
			killSettled(r, ClassExhausted, outOfAttempts(step), now)
			return 0
		}
		delay = 0 // no attempt is left, but the lookup can still say what became of the last one
	}
	due := now.Add(delay)
	if p.mustSettle(step) { // Next has the writer wait that out
		settling := p.settling(step)
		due, delay = due.Add(-min(delay, settling)), max(delay, settling)
	}
	if r.Job.Due = timestamppb.New(due); step.Item != "" {
		Requeue(r) // items share a message, whose deliveries would not last for all their attempts
	}
	return delay
}

// jitter spreads runs that failed together over 0 to 1, and needs no source of randomness.
func jitter(r *pb.Run, step *pb.Step) float64 {
	return float64(binary.BigEndian.Uint16(digest(r.Id, step.Name, fmt.Sprint(step.Made)))) / math.MaxUint16
}

func outOfAttempts(step *pb.Step) phrase.Phrase {
	last := step.Attempts[len(step.Attempts)-1]
	return phrase.New("run.out_of_attempts", "Attempts", step.Used).Because(phrase.From(last))
}

func keepLast[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
