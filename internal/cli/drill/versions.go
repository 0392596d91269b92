package drill

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/cli/sample"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/dryrun"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/platform"
)

// maxFields bounds the fields that are tried for an edit, since each takes a dry run.
const maxFields = 200

// A version is a later webhook of the sample's order.
type version struct {
	sample.Sample
	// described says how it differs from the sample.
	described string
}

// An author makes up versions of one order of a sample. It knows no platform's fields: it changes what it finds, and
// keeps a change if a dry run shows that the flow takes it as meant.
type author struct {
	flow   flow.Flow
	sample sample.Sample
	order  run.Arrival
	body   any
	// record is where the order lies in body. It is empty if the source builds its records in another way.
	record path
}

func newAuthor(f flow.Flow, s sample.Sample) author {
	a := author{flow: f, sample: s}
	a.body, _ = platform.Decode(s.ContentType, s.Body) // it has been split before
	entries := classify(f, s)
	a.order = entries[max(slices.IndexFunc(entries, func(e run.Arrival) bool { return e.Wanted() && !e.Cancels }), 0)]
	for at, part := range parts(a.body, maxRecords) {
		if _, isObject := part.(map[string]any); isObject && expr.Encode(part) == a.order.Input.Record {
			a.record = at
			break
		}
	}
	return a
}

func classify(f flow.Flow, s sample.Sample) []run.Arrival {
	event, err := s.Event(time.Now())
	if err != nil {
		return nil
	}
	return dryrun.Classify(f, event).Entries
}

// webhook puts a body under an event, and returns what the flow makes of it. It reports false unless that is the
// same order, under that event.
func (a author) webhook(event string, body any) (_ sample.Sample, _ run.Arrival, sameOrder bool) {
	for at, part := range parts(body, 1) { // some platforms name the event in the body
		if text, _ := part.(string); text != "" && text == a.order.Input.EventType {
			body = at.set(body, event)
		}
	}
	s := a.sample
	s.Type, s.ContentType, s.Body = event, "", []byte(expr.Encode(body))
	for _, entry := range classify(a.flow, s) {
		if entry.Key == a.order.Key && strings.EqualFold(entry.Input.EventType, event) {
			return s, entry, true
		}
	}
	return s, run.Arrival{}, false
}

// later returns the body with the fields that the flow's `version` reads moved on, where the sample has them.
func (a author) later() any {
	body := a.body
	for _, at := range a.fieldsOf(a.flow.Version) {
		if value, present := at.get(body); present {
			body = at.set(body, laterValue(value))
		}
	}
	return body
}

func (a author) fieldsOf(e *expr.Expr) (fields []path) {
	if e == nil {
		return nil
	}
	for _, read := range e.Reads() {
		if read.From == expr.Input && len(read.Path) > 0 {
			fields = append(fields, a.record.then(read.Path...))
		}
	}
	return fields
}

var (
	year    = regexp.MustCompile(`\b20\d\d\b`)
	plusOne = expr.MustCompile("tonumber + 1")
)

// laterValue keeps a time's format, whatever that is, by moving its year. Four years on, a leap day is still one.
func laterValue(value any) any {
	if value == nil {
		return time.Now().UTC().Format(time.RFC3339)
	}
	if next, isNumber := oneMore(value); isNumber {
		return next
	}
	return year.ReplaceAllStringFunc(expr.Text(value), func(digits string) string {
		n, _ := strconv.Atoi(digits)
		return strconv.Itoa(n + 4)
	})
}

// oneMore adds one to a number, or to a text that is one.
func oneMore(value any) (_ any, isNumber bool) {
	next, err := plusOne.One(value, expr.Scope{})
	if _, isText := value.(string); isText {
		next = expr.Text(next)
	}
	return next, err == nil
}

// cancellation tries each of the flow's events with each value that its `cancel_when` may be looking for.
func (a author) cancellation() (version, error) {
	if a.flow.CancelWhen == nil {
		return version{}, errors.New("the flow has no `cancel_when`, so it takes no record for a cancellation")
	}
	all := slices.Concat(a.flow.On.Updates, a.flow.On.Events, []string{a.order.Input.EventType})
	named := slices.DeleteFunc(slices.Clone(all), func(event string) bool { return !sample.NamesCancellation(event) })
	var values []any
	for _, text := range a.flow.CancelWhen.Texts() {
		values = append(values, text)
	}
	values = append(values, time.Now().UTC().Format(time.RFC3339), true)
	for _, digits := range wholeNumber.FindAllString(a.flow.CancelWhen.String(), -1) {
		values = append(values, json.Number(digits))
	}
	for _, event := range slices.Concat(named, []string{sample.UpdateEvent(a.flow)}, all) {
		if s, entry, same := a.webhook(event, a.later()); same && entry.Cancels {
			return version{s, "a cancellation" + sentAs(event)}, nil
		}
		for _, at := range a.fieldsOf(a.flow.CancelWhen) {
			for _, value := range values {
				if s, entry, same := a.webhook(event, at.set(a.later(), value)); same && entry.Cancels {
					return version{s, fmt.Sprintf("a cancellation that sets %s%s", at[len(a.record):], sentAs(event))}, nil
				}
			}
		}
	}
	return version{}, fmt.Errorf("no cancellation could be made up for `%s`; %s", a.flow.CancelWhen, tryInstead)
}

const tryInstead = "give a real one to `motlan try`, after the sample"

var wholeNumber = regexp.MustCompile(`\b\d+\b`)

func sentAs(event string) string {
	if event == "" {
		return ""
	}
	return ", as the event " + event
}

// edit changes as few fields as reach every step that an edit can reach.
func (a author) edit() (version, error) {
	for _, event := range []string{sample.UpdateEvent(a.flow), a.order.Input.EventType} {
		if v, found := a.editUnder(event); found {
			return v, nil
		}
	}
	return version{}, errors.New("no edit could be made up that keeps the key and the rules; " + tryInstead)
}

func (a author) editUnder(event string) (best version, found bool) {
	body, wanted, reached := a.later(), a.correctable(), 0
	var changed []string
	for _, at := range a.editableFields() {
		value, _ := at.get(body)
		next, isNumber := oneMore(value)
		if !isNumber {
			next = expr.Text(value) + " (edited)"
		}
		s, entry, same := a.webhook(event, at.set(body, next))
		if !same || entry.Cancels || entry.Refusal != nil {
			continue
		}
		steps, usable := a.reachedBy(s, wanted)
		if !usable || found && steps <= reached {
			continue
		}
		names := append(slices.Clone(changed), at[len(a.record):].String())
		best, found = version{s, "an edit of " + strings.Join(names, " and ") + sentAs(event)}, true
		if steps > reached {
			body, changed, reached = at.set(body, next), names, steps
		}
		if reached == len(wanted) {
			break
		}
	}
	return best, found
}

// correctable returns the names of the steps at which an edit may show.
func (a author) correctable() map[string]bool {
	names := map[string]bool{}
	for _, step := range a.flow.Steps {
		if !step.Reads(a.flow.To(step)) && step.Once == nil && !ignores(step.Amend) {
			names[step.Name] = true
		}
	}
	return names
}

// reachedBy counts the steps among wanted that an edit amends, or leaves to a person. An edit that kills the run is
// not usable, unless it is the `amend` that is at fault.
func (a author) reachedBy(edit sample.Sample, wanted map[string]bool) (steps int, usable bool) {
	reached := map[string]bool{}
	for _, record := range predict(a.flow, a.sample, edit)[1].Records {
		if record.Outcome == dryrun.Dead {
			return len(wanted), record.InCorrection
		}
		for _, step := range record.Steps {
			reached[step.Name] = reached[step.Name] || step.Correction == run.Amend.Name()
		}
		for _, difference := range record.Differences {
			reached[difference.Step] = true
		}
	}
	maps.DeleteFunc(reached, func(name string, is bool) bool { return !is || !wanted[name] })
	return len(reached), true
}

// likelyEdits are the names of the fields that shops edit most, the likeliest first.
var likelyEdits = []*regexp.Regexp{
	regexp.MustCompile(`(?i)(quantity|qty)$`), regexp.MustCompile(`(?i)(total|amount|price)[^.]*$`), regexp.MustCompile(``),
}

// editableFields lists the order's numbers and texts, but not those that `version` reads.
func (a author) editableFields() (fields []path) {
	record, _ := a.record.get(a.body)
	for at, value := range parts(record, 1) {
		at = slices.Concat(a.record, at)
		switch value.(type) {
		case json.Number, string:
			if !slices.ContainsFunc(a.fieldsOf(a.flow.Version), func(p path) bool { return slices.Equal(p, at) }) {
				fields = append(fields, at)
			}
		}
	}
	rank := func(p path) int {
		return slices.IndexFunc(likelyEdits, func(name *regexp.Regexp) bool { return name.MatchString(p.String()) })
	}
	slices.SortStableFunc(fields, func(p, q path) int { return rank(p) - rank(q) })
	return fields[:min(len(fields), maxFields)]
}

// predict makes a dry run of webhooks that have been verified before.
func predict(f flow.Flow, webhooks ...sample.Sample) []dryrun.Result {
	samples := make([]dryrun.Sample, len(webhooks))
	for i, webhook := range webhooks {
		samples[i].Event, _ = webhook.Event(time.Now())
	}
	return dryrun.OfSeries(f, samples...).Samples
}
