package run

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/phrase"
)

// A world answers what Next asks for.
type world struct {
	// replies answer the calls in turn. After them every write succeeds, and every lookup finds nothing.
	replies []Reply
	// change, if set, happens once the first write has been answered.
	change func(*story, *Condition)
}

var (
	lost, refused = Reply{Outcome: Unknown}, Reply{Outcome: Failed}
	notSent, slow = Reply{Outcome: Retry}, Reply{Outcome: Wait}
	badToken      = Reply{Outcome: Auth}
	found, none   = Reply{Outcome: OK, Result: "{}"}, Reply{Outcome: OK}
	waitNames     = map[WaitReason]string{ForBackoff: "back off", ForSettle: "settle", ForLanding: "settle", ForWriter: "wait for its writer"}
)

// play does what Next says until the first step is over, and tells it in the manual's words.
func (w world) play(s *story) string {
	var told []string
	seen, condition := Observed{}, Condition{Holds: true}
	answer := func(word string) (reply Reply) {
		if told, reply = append(told, word), none; len(w.replies) > 0 {
			reply, w.replies = w.replies[0], w.replies[1:]
		}
		reply.Reason = phrase.Verbatim(reply.Outcome.Name())
		return reply
	}
	finish := func(a Action, end AttemptEnd) {
		end.Step, end.Renewed = "slip", end.Outcome == Auth && a.MayRenew
		Record(s.Run, s.plan, s.policy, end, s.now)
		if seen.Reread(s.Run); end.Renewed {
			seen.Renew(end)
		}
		if w.change != nil && end.Intent != nil {
			w.change(s, &condition)
			w.change = nil
		}
	}
	for s.Job.GetStep() == "slip" {
		before := proto.CloneOf(s.Run)
		a := s.next(seen)
		require.True(s, proto.Equal(before, s.Run), "Next changes nothing")
		switch a.Kind {
		case DoWait:
			told, s.now = append(told, waitNames[a.For]), s.now.Add(a.Delay)
			seen.Waited(a)
			seen.Reread(s.Run)
		case DoEvaluate:
			seen.Condition = new(condition)
		case DoRender:
			seen.Request = s.request()
		case DoLookUp:
			seen.Lookup = new(answer("look up"))
		case DoTakeTurn:
			seen.HasTurn = true
		case DoRead:
			finish(a, AttemptEnd{Reply: answer("read")})
		case DoSend:
			end := AttemptEnd{Intent: a.Claim(s.Run, fmt.Sprint(len(told)), s.now), Reply: answer("send")}
			if end.Exists {
				end = AfterExists(end.Reply, answer("look up"), end.Intent)
			}
			finish(a, end)
		case DoRecord:
			finish(a, a.End)
		default:
			a.Apply(s.Run, s.plan, s.now)
		}
	}
	switch step := FindStep(s.Run, "slip"); {
	case step.GetSkipped():
		told = append(told, "skipped")
	case step.GetDone():
		told = append(told, "done")
	default:
		told = append(told, strings.TrimSpace(s.State.Name()+" "+s.Death.GetClass().Name()))
	}
	return strings.Join(told, ", ")
}

func TestTheTableOfOutcomes(t *testing.T) {
	var (
		unguarded  func(*Policy)
		reads      = func(p *Policy) { p.Reads = true }
		repeatable = func(p *Policy) { p.Repeatable = true }
		askedFirst = func(p *Policy) { p.Lookup, p.LookupFirst = true, true }
		shortKey   = func(p *Policy) { p.KeyWindow = 30 * time.Second }
		resends    = func(p *Policy) { p.Resends, p.KeyWindow, p.Settle = true, 24*time.Hour, time.Hour }

		edited      = func(s *story, _ *Condition) { s.hash = "other" }
		cancelled   = func(s *story, _ *Condition) { s.cancel() }
		switchedOff = func(_ *story, c *Condition) { c.Holds = false }
		unavailable = Reply{Outcome: Wait, Unavailable: true}
		exists      = Reply{Outcome: Unknown, Exists: true}
		others      = Reply{Outcome: OK, Absence: Absence{Unrecognised: true}}
	)
	for _, row := range []struct {
		what    string
		step    func(*Policy)
		replies []Reply
		change  func(*story, *Condition)
		next    string
	}{
		{"done", unguarded, nil, nil, "send, done"},
		{"retry", unguarded, []Reply{notSent}, nil, "send, back off, send, done"},
		{"retry, until attempts run out", unguarded, []Reply{notSent, notSent, notSent}, nil, "send, back off, send, back off, send, dead exhausted"},
		{"wait uses no attempt", unguarded, []Reply{slow, slow, slow}, nil, "send, send, send, send, done"},
		{"auth: one more try", unguarded, []Reply{badToken}, nil, "send, send, done"},
		{"auth twice", unguarded, []Reply{badToken, badToken}, nil, "send, send, dead auth"},
		{"failed", unguarded, []Reply{refused}, nil, "send, dead business"},

		{"unknown, with no guard", unguarded, []Reply{lost}, nil, "send, settle, dead unknown"},
		{"unknown, on a read", reads, []Reply{lost}, nil, "read, back off, read, done"},
		{"unknown, repeatable", repeatable, []Reply{lost}, nil, "send, back off, send, done"},
		{"unknown, under a key", withKey, []Reply{lost}, nil, "send, back off, send, done"},
		{"unknown, past the key's window", shortKey, []Reply{lost}, nil, "send, back off, dead unknown"},
		{"unknown, under a key for other bytes", withKey, []Reply{lost}, edited, "send, back off, dead unknown"},
		{"unknown, then refused", withKey, []Reply{lost, refused}, nil, "send, back off, send, dead unknown"},
		{"unknown, and the lookup finds it", withLookup, []Reply{lost, found}, nil, "send, back off, settle, look up, done"},
		{"unknown, and the lookup finds nothing", withLookup, []Reply{lost}, nil, "send, back off, settle, look up, send, done"},
		{"unknown, and the lookup is refused", withLookup, []Reply{lost, badToken, badToken}, nil, "send, back off, settle, look up, look up, dead unknown"},

		{"unknown, under a reference", resends, []Reply{lost}, nil, "send, back off, settle, send, done"},
		{"it exists", withLookup, []Reply{exists, found}, nil, "send, look up, done"},
		{"it exists, and is never found", resends, []Reply{exists, none, exists}, nil, "send, look up, back off, settle, send, look up, dead unknown"},

		{"already there", askedFirst, []Reply{found}, nil, "look up, done"},
		{"other orders' items", askedFirst, []Reply{others}, nil, "look up, dead unknown"},
		{"any 503, with a lookup", withLookup, []Reply{unavailable}, nil, "send, settle, look up, send, done"},

		{"cancelled in doubt, under a key", withKey, []Reply{lost}, cancelled, "send, back off, dead unknown"},
		{"cancelled in doubt, and not found", withLookup, []Reply{lost}, cancelled, "send, back off, settle, look up, closed"},
		{"switched off in doubt, under a key", withKey, []Reply{lost}, switchedOff, "send, back off, dead unknown"},
		{"switched off in doubt, repeatable", repeatable, []Reply{lost}, switchedOff, "send, back off, skipped"},
		{"switched off in doubt, and not found", withLookup, []Reply{lost}, switchedOff, "send, back off, settle, look up, skipped"},
		{"switched off in doubt, and found", withLookup, []Reply{lost, found}, switchedOff, "send, back off, settle, look up, done"},
	} {
		assert.Equal(t, row.next, world{row.replies, row.change}.play(newStory(t, row.step)), row.what)
	}
}

func TestAnOpenIntentIsWaitedOutAndThenDoubted(t *testing.T) {
	s := newStory(t, nil)
	s.begin()
	require.Equal(t, "wait for its writer, dead unknown", world{}.play(s))

	s = newStory(t, nil)
	own := s.next(Observed{Unsent: []string{s.begin().Claim}})
	require.Equal(t, Retry, own.End.Outcome, "a claim whose write was never sent leaves no doubt")
}

func TestARunInDoubtDoesNotDieBehindAShutGate(t *testing.T) {
	s := newStory(t, nil).restore(time.Minute).reach()
	seen := Observed{Condition: &Condition{Holds: true}, Request: s.request()}
	require.Equal(t, DoTakeTurn, s.next(seen).Kind)
	seen.HasTurn = true
	require.Equal(t, ClassUnknown, s.next(seen).Class)
}

func TestAnAssumedWriteSettlesUnlessTheSameCallerAssumedIt(t *testing.T) {
	s := newStory(t, withLookup).restore(time.Minute)
	s.now = s.now.Add(time.Hour)
	seen := Observed{Condition: &Condition{Holds: true}, Request: s.request()}
	assume := s.next(seen)
	assume.Apply(s.Run, s.plan, s.now)
	require.Equal(t, ForSettle, s.next(seen).For, "a backup may hold this state, and the write have followed it")
	seen.Stored(assume, s.Run, s.now)
	require.Equal(t, DoLookUp, s.next(seen).Kind)

	seen.Lookup = &none
	s.next(seen).Defer(s.Run)
	require.Nil(t, Unsettled(s.Run), "that nothing was found is kept when the gate shuts")
}
