package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// A Wait is a step that ends after For, at At, once Until holds, or with a record of Source. Exactly one of them is set.
type Wait struct {
	For    Duration   `yaml:"-"`
	At     *Moment    `yaml:"at" doc:"A time of day in the shop's zone, or jq that gives a time."`
	Until  *expr.Expr `yaml:"until" doc:"jq that must hold for the newest record."`
	Source string     `yaml:"source" doc:"The source whose record ends the wait."`
	Events []string   `yaml:"events" doc:"The source's events that count. By default all, or a payment source's for money that has come."`
	When   *expr.Expr `yaml:"when" doc:"jq: which of the source's records count."`
	Key    *expr.Expr `yaml:"key" doc:"jq that gives the run's key from the source's record."`
	Within Duration   `yaml:"within" default:"30d" doc:"How long to wait for until or source."`
	Late   string     `yaml:"late" default:"stop" validate:"oneof=stop continue" doc:"Past within: a dead letter, or the result null."`
}

// CountsByDefault reports whether a wait with no `events` takes this event of a platform. A payment that failed, or a
// refund, must not end a wait for money, unless its `when` tells them apart itself.
func (w *Wait) CountsByDefault(p *Platform, event string) bool {
	if p.MoneyEvent == "" || strings.EqualFold(event, p.MoneyEvent) {
		return true
	}
	return w.When != nil && slices.ContainsFunc(w.When.Reads(), func(read expr.Read) bool {
		return read.String() == "$event.type" || p.EventField != "" && recordPath(read) == p.EventField
	})
}

// A Moment is the next time that the shop's clock shows TimeOfDay or, if Expr is set, the time that it gives.
type Moment struct {
	TimeOfDay TimeOfDay
	Expr      *expr.Expr
}

// Approve is a step that waits for a person.
type Approve struct {
	By     []string       `yaml:"by" doc:"The users who may decide. By default any operator of the shop."`
	Text   *expr.Template `yaml:"text" validate:"required" doc:"The question: text with \\(jq) holes."`
	Within Duration       `yaml:"within" default:"30d" doc:"After this long it is overdue."`
}

// Short implements decode.Shorthand: `wait: 7d`.
func (w *Wait) Short() any { return &w.For }

// clockLike is text that jq would work out as a number, or not read, although it was meant as a time or a date.
var clockLike = regexp.MustCompile(`(?i)^\d[\d:hgtz./+-]*([ap]m)?$`)

// UnmarshalText reads a time of day, or else jq.
func (m *Moment) UnmarshalText(text []byte) (err error) {
	if !clockLike.MatchString(compact(text)) {
		m.Expr, err = expr.Compile(string(text))
	} else if m.TimeOfDay.UnmarshalText(text) != nil {
		err = decode.Invalid(decode.Say("wait.at"), m.SyntaxHint())
	}
	return err
}

// SyntaxHint says how to write a Moment.
func (*Moment) SyntaxHint() string { return decode.Say("wait.at_hint") }

// Reads lists what Expr reads.
func (m *Moment) Reads() []expr.Read {
	if m.Expr == nil {
		return nil
	}
	return m.Expr.Reads()
}
