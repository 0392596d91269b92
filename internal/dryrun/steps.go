package dryrun

import (
	"cmp"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Step is what one step, one of its items or a correction of either would send.
type Step struct {
	Name string `json:"name"`
	// Destination is empty for a wait or an approval.
	Destination string `json:"destination"`
	// Item is the key of an item, or the value of `once`.
	Item string `json:"item,omitempty"`
	// Correction is "amend" or "undo".
	Correction string `json:"correction,omitempty"`
	Skipped    bool   `json:"skipped,omitempty"`
	// Shared says that another run writes the value of `once`.
	Shared   bool      `json:"shared,omitempty"`
	Wait     *Wait     `json:"wait,omitempty"`
	Lookup   *Request  `json:"lookup,omitempty"`
	Requests []Request `json:"requests"`
	// Unit has the stored name of the step.
	Unit run.Unit `json:"-"`
	// Digest covers the requests with their secrets, and the account that they are sent under.
	Digest string `json:"-"`
}

// A trial is a run that is stored nowhere. Each lookup finds nothing, and each call is answered as it was in the
// stored run, or else with its step's example.
type trial struct {
	*pb.Run
	ledger *ledger
	flow   *flow.Evaluator
	plan   run.Plan
	// now jumps to the end of each wait that the trial goes past.
	now time.Time
	// records has each record that has come, by its hash.
	records map[string]string
	// deaths is Deaths before the newest record.
	deaths uint32
	// unanswered has the steps whose call was answered with null, for lack of an example.
	unanswered []*config.Step
	// allComes says that a wait for a record ends without one.
	allComes bool

	shown []Step
	// noted has, by step, how a skipped step or a wait was last shown.
	noted map[*config.Step]string
}

func (l *ledger) newTrial(now time.Time) *trial {
	e := l.flow.Evaluator()
	return &trial{ledger: l, flow: e, plan: e.Plan(), now: now, records: map[string]string{}, noted: map[*config.Step]string{}}
}

// proceed does what run.Next says until the run ends or needs another record, and returns what it would send.
func (t *trial) proceed() []Step {
	t.shown = []Step{}
	for {
		t.noteUncalled()
		if t.Job != nil {
			t.perform()
		} else if !t.passWait() {
			return t.shown
		}
	}
}

// perform does the run's current unit.
func (t *trial) perform() {
	work, seen := t.flow.Work(t.Run, t.now), run.Observed{HasTurn: true}
	shown := Step{
		Name: work.Call.Name, Unit: work.Unit, Destination: work.Call.To, Item: hide(t.flow.Flow, work.Unit.Item), Requests: []Request{},
	}
	if work.Unit.Revision > 0 {
		shown.Correction = run.Current(t.Run).Direction.Name()
	}
	for {
		switch action := run.Next(t.Run, t.plan, seen, t.now); action.Kind {
		case run.DoEvaluate:
			seen.Condition = new(work.Condition())
		case run.DoShare:
			seen.Share = t.ledger.share(t.Run, work.Unit)
		case run.DoRender:
			seen.Request = new(shown.render(t.flow.Flow, work))
		case run.DoLookUp:
			seen.Lookup = &run.Reply{Outcome: run.OK}
		case run.DoRead, run.DoSend:
			t.call(action, work, shown)
			return
		default:
			shown.Skipped, shown.Shared = action.Kind == run.DoSkip, action.Kind == run.DoFollow
			if shown.Shared || shown.Skipped && work.Unit != (run.Unit{Step: work.Unit.Step}) { // a whole step is noteUncalled's
				t.shown = append(t.shown, shown)
			}
			action.Apply(t.Run, t.plan, t.now)
			return
		}
	}
}

func (s *Step) render(f flow.Flow, work flow.Work) run.Request {
	prepared, request := destination.PrepareWork(work)
	if !request.Failure.IsZero() {
		return request
	}
	for call, err := range prepared.Calls {
		if err != nil {
			return run.Request{Failure: work.Failure(err)}
		}
		s.Requests, s.Digest = append(s.Requests, show(f, call)), digest(s.Digest, call)
	}
	if prepared.Lookup != nil {
		s.Lookup, s.Digest = new(show(f, prepared.Lookup)), digest(s.Digest, prepared.Lookup)
	}
	return request
}

func (t *trial) call(action run.Action, work flow.Work, shown Step) {
	end := run.AttemptEnd{Unit: work.Unit, Reply: t.reply(work, action.Kind == run.DoRead, len(shown.Requests))}
	if action.Kind == run.DoSend {
		end.Intent = action.Claim(t.Run, "dry run", t.now)
	}
	run.Record(t.Run, t.plan, t.flow.Policy(work.Call), end, t.now)
	t.shown = append(t.shown, shown)
}

func (t *trial) reply(work flow.Work, reads bool, calls int) run.Reply {
	step := cmp.Or(work.Call.Corrects, work.Call)
	if past := t.ledger.past; past != nil {
		if result := run.Find(past, work.Unit.Write()).GetResult(); result != "" {
			if broken := flow.BrokenByResult(work.Call, result, work.Scope); !broken.IsZero() {
				return run.Reply{Outcome: run.Failed, Result: result, Reason: broken}
			}
			return run.Reply{Outcome: run.OK, Result: result}
		}
	}
	if step.Example.Value == nil && !t.isUnanswered(step) {
		t.unanswered = append(t.unanswered, step)
	}
	return exampleReply(work, reads, calls)
}

// exampleReply answers a unit's calls. With no example the result is null, since nothing says which of its fields
// would be absent.
func exampleReply(work flow.Work, reads bool, calls int) run.Reply {
	step, result := work.Call, work.Call.Example.Value
	if step.Each != nil && reads {
		result = slices.Repeat([]any{result}, calls)
	}
	reply := run.Reply{Outcome: run.OK, Result: expr.Encode(result)}
	if broken := flow.BrokenByResult(step, reply.Result, work.Scope); step.Example.Value != nil && !broken.IsZero() {
		reply.Outcome, reply.Reason = run.Failed, phrase.New("run.in_example", "Step", step.Name).Because(broken)
	}
	return reply
}

// hint is advice on a step's failed expression, which may be the dry run's own doing.
func (t *trial) hint() phrase.Phrase {
	if len(t.unanswered) > 0 && t.Death.Class == run.ClassConfig && t.Death.Step != "" {
		return phrase.New("run.give_example")
	}
	return phrase.Phrase{}
}

// noteUncalled shows the steps that the run has got past with no call: those it skipped, and the waits that have ended.
func (t *trial) noteUncalled() {
	for _, step := range t.flow.Steps {
		switch past := run.FindStep(t.Run, step.ID()); {
		case past.GetSkipped():
			t.note(step, "skipped", Step{Skipped: true})
		case past.GetDone() && step.Wait != nil:
			t.note(step, "ended", Step{Wait: t.waitOf(step, past)})
		}
	}
}

// note shows a step that makes no call, unless it was last shown in the same state.
func (t *trial) note(step *config.Step, state string, shown Step) {
	if t.noted[step] != state {
		t.noted[step], shown.Name, shown.Destination, shown.Requests = state, step.Name, step.To, []Request{}
		shown.Unit = run.Unit{Step: step.ID()}
		t.shown = append(t.shown, shown)
	}
}
