package flow

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// maxWaitDays bounds how far ahead an `at` may be.
	maxWaitDays = 400
	maxQuestion = 4000
	// maxCallback bounds the record that ends a wait, which is kept as the wait's result.
	maxCallback = 256 << 10
)

func (e *evaluation) Wait(since time.Time) (state run.WaitState) {
	var err error
	key := "wait"
	switch wait := e.step.Wait; {
	case wait == nil:
		key = "approve"
		state.Question, err = e.question()
	case wait.Until != nil:
		state.Holds, err = wait.Until.Holds(e.base.Record, e.base)
	case wait.At != nil:
		state.EndsAt, err = e.moment(wait.At, since)
	default:
		state.EndsAt = since.Add(wait.For.Duration)
	}
	if err != nil {
		state.Failure = e.failure(key, err)
	}
	return state
}

// question is an approval's text. Its clock stands still, or the text would differ each time and be asked again.
func (e *evaluation) question() (string, error) {
	scope := e.base
	scope.Now = e.run.CreatedAt.AsTime()
	text, err := e.step.Approve.Text.Render(scope.Record, scope, func(_ string, value any) (string, error) { return expr.Text(value), nil })
	if err == nil && len(text) > maxQuestion {
		return "", phrase.New("run.question_too_long", "Limit", maxQuestion)
	}
	return text, err
}

// moment returns when a wait with `at` ends. Its `now` is when the wait began.
func (e *evaluation) moment(at *config.Moment, since time.Time) (time.Time, error) {
	scope := e.base
	if scope.Now = since; at.Expr == nil {
		year, month, day := since.In(scope.Zone).Date()
		if today := time.Date(year, month, day, 0, int(at.TimeOfDay), 0, 0, scope.Zone); !today.Before(since) {
			return today, nil
		}
		return time.Date(year, month, day+1, 0, int(at.TimeOfDay), 0, 0, scope.Zone), nil
	}
	value, err := at.Expr.OneToSend(scope.Record, scope)
	switch t, isTime := expr.Instant(value, scope.Zone); {
	case err != nil:
		return t, err
	case !isTime:
		return t, phrase.New("run.not_a_time", "Expression", at.Expr)
	case t.After(since.AddDate(0, 0, maxWaitDays)):
		return t, phrase.New("run.wait_too_long", "Expression", at.Expr, "Days", maxWaitDays)
	default:
		return t, nil
	}
}

// WaitDefinition is a hash of all that decides when a run that sleeps at a step goes on.
// It is empty for a step at which no run sleeps.
func (f Flow) WaitDefinition(step *config.Step) string {
	var settings string
	switch wait := step.Wait; {
	case wait != nil:
		at := cmp.Or(wait.At, &config.Moment{})
		settings = fmt.Sprintln("wait", wait.For.Duration, int(at.TimeOfDay), canonical(at.Expr), canonical(wait.Until),
			wait.Source, wait.Within.Duration, wait.Late)
	case step.Approve != nil:
		settings = fmt.Sprintln("approve", step.Approve.Text, step.Approve.Within.Duration)
	case step.Once != nil:
		settings = fmt.Sprintln("once", canonical(step.Once))
	default:
		return ""
	}
	return run.Fingerprint(fmt.Sprintln(settings, canonical(step.When), f.Shop.Timezone, expr.Encode(f.Shop.Vars.Value)))
}

func canonical(e *expr.Expr) string {
	if e == nil {
		return ""
	}
	return e.Canonical()
}

func waitsOn(step *config.Step, source string) bool {
	return step.Wait != nil && step.Wait.Source == source
}

func (f Flow) awaits(step *config.Step, source, eventType string) bool {
	switch {
	case !waitsOn(step, source):
		return false
	case len(step.Wait.Events) == 0:
		return step.Wait.CountsByDefault(f.Shop.Sources[source].Descriptor, eventType)
	}
	return config.HasEvent(step.Wait.Events, "*") || config.HasEvent(step.Wait.Events, eventType)
}

// Awaits reports whether one of the flow's waits takes this event of source.
func (f Flow) Awaits(source, eventType string) bool {
	return slices.ContainsFunc(f.Steps, func(step *config.Step) bool { return f.awaits(step, source, eventType) })
}

// Callbacks works out what a record of source means to each of the flow's waits that takes its event.
// input says where the record came from.
func (f Flow) Callbacks(source string, input *pb.Input, record any) (arrivals []run.Arrival) {
	for _, step := range f.Steps {
		if f.awaits(step, source, input.EventType) {
			arrivals = append(arrivals, f.callback(step, input, record))
		}
	}
	return arrivals
}

func (f Flow) callback(step *config.Step, input *pb.Input, record any) run.Arrival {
	a, scope, text := f.arrival(input), f.Scope(input, record), expr.Encode(record)
	refuse := func(class pb.Class, err error) run.Arrival {
		a.Key, a.Input.Record, a.Unwanted = EventKey(input), within(maxCallback, text), phrase.Phrase{}
		a.Refusal = &run.Refusal{Class: class, Reason: f.StepFailure(step, scope, err)}
		return a
	}
	if when := step.Wait.When; when != nil {
		if holds, err := when.Holds(record, scope); err != nil {
			return refuse(run.ClassConfig, InKey("wait.when", err))
		} else if !holds {
			a.Unwanted = phrase.New("ignored.when_false", "When", when)
			return a
		}
	}
	value, err := step.Wait.Key.Key(record, f.KeyScope(scope))
	if err != nil && !expr.LacksKey(err) {
		return refuse(run.ClassConfig, InKey("wait.key", err))
	}
	// The sender may also report on things that this flow did not send it.
	if a.Unwanted = phrase.New("ignored.callback_without_key", "Key", step.Wait.Key, "Step", step.Name); err != nil {
		return a
	}
	if a.Key, err = KeyOf(value); err != nil {
		return a
	}
	if len(text) > maxCallback {
		return refuse(run.ClassBusiness, phrase.New("run.callback_too_large", "KiB", maxCallback>>10))
	}
	a.MaskedKey = differing(f.shownName(record, a.Key.Text, config.FieldsOf(step.Wait.Key)), a.Key)
	a.OldKeys = f.OldKeys(step.Wait.Key, record, f.KeyScope(scope), value)
	a.Unwanted, a.Callback = phrase.New("ignored.callback"), &run.Callback{Step: step.ID(), Record: text}
	return a
}
