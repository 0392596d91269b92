// Package expr evaluates the jq that users write in their config, over users' JSON.
package expr

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/itchyny/gojq"
)

const (
	// timeLimit stops an endless expression; honest ones take microseconds.
	timeLimit = 3 * time.Second
	// MaxOutputs bounds the values that one evaluation may give.
	MaxOutputs = 100_000
)

// Scope holds the variables in reach of an expression. Those that do not apply are null.
type Scope struct {
	Record, Event, Shop, Vars, Key, StepKey, Steps, Item, From, To any
	// Zone is the shop's time zone, for localtime and strflocaltime.
	Zone *time.Location
}

// Variables names the variables of Scope, in order.
var Variables = []string{"$record", "$event", "$shop", "$vars", "$key", "$step_key", "$steps", "$item", "$from", "$to"}

func (s Scope) values() []any {
	return []any{s.Record, s.Event, s.Shop, s.Vars, s.Key, s.StepKey, s.Steps, s.Item, s.From, s.To}
}

// Expr is a compiled jq expression. It reaches neither the environment nor any file.
type Expr struct {
	source string
	query  *gojq.Query
	code   *gojq.Code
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
	code, err := gojq.Compile(query, gojq.WithVariables(Variables))
	if err != nil {
		return nil, err
	}
	return &Expr{source, query, code}, nil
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

// All returns every value that the expression gives.
func (e *Expr) All(input any, scope Scope) ([]any, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	var values []any
	for outputs := e.code.RunWithContext(ctx, input, scope.values()...); ; {
		value, more := outputs.Next()
		if !more {
			return values, nil
		}
		if err, failed := value.(error); failed {
			if ctx.Err() != nil {
				return nil, fmt.Errorf("`%s` ran for more than %s", e, timeLimit)
			}
			return nil, fmt.Errorf("`%s` failed: %s", e, withoutData(err))
		}
		if len(values) == MaxOutputs {
			return nil, fmt.Errorf("`%s` gave more than %d values", e, MaxOutputs)
		}
		values = append(values, value)
	}
}

// One returns the expression's only value, or nil if it gives none.
func (e *Expr) One(input any, scope Scope) (any, error) {
	values, err := e.All(input, scope)
	switch {
	case err != nil || len(values) == 0:
		return nil, err
	case len(values) > 1:
		return nil, fmt.Errorf("`%s` gave %d values where one is needed; put it in [ ] to make a list", e, len(values))
	}
	return values[0], nil
}

// jq's errors quote the values they choked on, cut short so that no later masking could recognise them.
var quotedData = regexp.MustCompile(`(?s)(:| to)? ?\(?["{\[].*| \(-?\d[^)]*\)`)

func withoutData(err error) string { return quotedData.ReplaceAllString(err.Error(), "") }
