// Package expr evaluates the jq that users write in their config, over users' JSON.
package expr

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"github.com/motlan/motlan/internal/phrase"
)

// MaxOutputs bounds the values that one evaluation may give.
const MaxOutputs = 100_000

// Scope holds the variables that an expression can read. Those that do not apply are null.
type Scope struct {
	Record, Event, Shop, Vars, Key, StepKey, Steps, Item, From, To, Sent, Result any
	// These are set by the http driver.
	With, Settings, Before, Query any
	// Now, if set, is what `now` gives.
	Now time.Time
	// Zone is the shop's time zone, for localtime and strflocaltime.
	Zone *time.Location
	// Context, if set, stops a long evaluation when it ends. That failure says nothing of the record, so whoever
	// sets it must drop all that was evaluated once it has ended.
	Context context.Context
}

// Variables names the variables of Scope, in order.
var Variables = []string{
	"$record", "$event", "$shop", "$vars", "$key", "$step_key", "$steps", "$item", "$from", "$to", "$sent", "$result",
	"$with", "$settings", "$before", "$query",
}

func (s Scope) values() []any {
	return []any{
		s.Record, s.Event, s.Shop, s.Vars, s.Key, s.StepKey, s.Steps, s.Item, s.From, s.To, s.Sent, s.Result,
		s.With, s.Settings, s.Before, s.Query,
	}
}

// Expr is a compiled jq expression. It can read neither the environment nor any file.
type Expr struct {
	source   string
	query    *gojq.Query // as it was written
	programs *programs
	plain    *plainPath
	emptyKey string
	limits   limits
}

// Compile parses and checks source.
func Compile(source string) (*Expr, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty")
	}
	query, err := gojq.Parse(source)
	if err != nil {
		return nil, err
	}
	if _, err := gojq.Compile(query, append(slices.Clone(publicFunctions), gojq.WithVariables(Variables))...); err != nil {
		return nil, err
	}
	if err := cmp.Or(refuse(query), refuseInternals(query)); err != nil {
		return nil, err
	}
	return &Expr{source, query, new(programs), plainPathOf(query), emptyKey(query), standardLimits}, nil
}

// MustCompile is Compile for expressions that are part of the program.
func MustCompile(source string) *Expr {
	e, err := Compile(source)
	if err != nil {
		panic(err)
	}
	return e
}

// UnmarshalText compiles text.
func (e *Expr) UnmarshalText(text []byte) error {
	compiled, err := Compile(string(text))
	if err == nil {
		*e = *compiled
	}
	return err
}

// String returns the expression as it was written.
func (e *Expr) String() string { return e.source }

// Canonical returns the expression without the spacing and comments that do not change it.
func (e *Expr) Canonical() string { return e.query.String() }

// All returns every value that the expression gives. An absent field is null.
func (e *Expr) All(input any, scope Scope) ([]any, error) { return e.all(forReading, input, scope) }

// One returns the expression's only value, or nil if it gives none.
func (e *Expr) One(input any, scope Scope) (any, error) { return e.only(e.All(input, scope)) }

// AllToSend is All for values that go to a destination. It is an error if one is made from an absent field,
// unless that is written with ? or //.
func (e *Expr) AllToSend(input any, scope Scope) ([]any, error) {
	return e.all(forSending, input, scope)
}

// OneToSend is One for a value that goes to a destination: see AllToSend.
func (e *Expr) OneToSend(input any, scope Scope) (any, error) {
	return e.only(e.AllToSend(input, scope))
}

func (e *Expr) all(p purpose, input any, scope Scope) ([]any, error) {
	values, failure := e.run(p, input, scope)
	return values, e.failed(failure)
}

func (e *Expr) only(values []any, err error) (any, error) {
	switch {
	case err != nil || len(values) == 0:
		return nil, err
	case len(values) > 1:
		return nil, phrase.New("expr.several_values", "Source", e, "Count", len(values))
	}
	return values[0], nil
}

// run returns jq's errors as they are, with the values that they quote.
func (e *Expr) run(p purpose, input any, scope Scope) (values []any, failure error) {
	if value, found := e.plain.read(input, scope); found {
		return []any{value}, nil
	}
	return e.runIn(new(evaluation), p, input, scope)
}

func (e *Expr) runIn(state *evaluation, p purpose, input any, scope Scope) (values []any, failure error) {
	compiled, err := e.program(p)
	if err != nil {
		return nil, err
	}
	state.zone, state.now, state.patterns = cmp.Or(scope.Zone, time.UTC), scope.Now, &compiled.patterns
	variables, m := append(scope.values(), state), &state.meter
	*m = meter{Context: cmp.Or(scope.Context, context.Background()), limits: e.limits, nextInspection: shortWork}
	m.input, m.scope, m.machine = input, scope, compiled.code.RunWithContext(m, input, variables...)
	defer m.end()
	for given := int64(0); ; {
		value, more := m.machine.Next()
		given += m.read(value)
		switch err, failed := value.(error); {
		case !m.fit(given):
			return nil, m.failure
		case !more:
			return values, nil
		case failed:
			return nil, err
		case len(values) == MaxOutputs:
			return nil, phrase.New("expr.too_many_values", "Limit", MaxOutputs)
		}
		values = append(values, value)
	}
}

// maxQuoted leaves room for the cause in a reason, which is cut to a fixed length.
const maxQuoted = 100

// failed puts the expression's text in front of a failure, and removes the record's values from the message.
func (e *Expr) failed(failure error) error {
	if failure == nil {
		return nil
	}
	if _, worded := errors.AsType[phrase.Phrase](failure); !worded {
		failure = errors.New(withoutData(failure))
	} else if e.plain != nil {
		return failure // it names the field, which is all that the expression is
	}
	source := []rune(strings.Join(strings.Fields(e.source), " "))
	if len(source) > maxQuoted {
		source = append(source[:maxQuoted-1], '…')
	}
	return phrase.New("expr.failed", "Source", string(source)).Because(failure)
}

// jq's errors quote the values that caused them, cut short so that no later masking could recognise them.
var quotedData = regexp.MustCompile(`(?s)(:| to)? ?\(?["{\[].*| \(-?\d[^)]*\)`)

func withoutData(err error) string { return quotedData.ReplaceAllString(err.Error(), "") }
