package config

import (
	"iter"
	"slices"

	"github.com/motlan/motlan/internal/config/decode"
)

// Ignore is what an `amend` or an `undo` says in place of a call.
const Ignore = "ignore"

// CallKeys are the keys of a step that an `amend` or an `undo` takes.
var CallKeys = []string{
	"to", "when", "repeatable", "success", "method", "path", "query", "headers", "body", "form", "raw", "lookup",
	"do", "with", "before", "replies", "resend", "result",
	"recipients", "subject", "text", "html", "sql", "min_rows",
}

// contentKeys say what a call sends.
var contentKeys = []string{"body", "form", "raw", "text", "html"}

// A Correction is a step's `amend` or `undo`.
type Correction struct {
	// Call is nil for `ignore`. Otherwise it is a whole step, with the names and the defaults of the one that it corrects.
	Call *Step
	// What Call reads, and so must be stored with the write: $sent, $item and, with no default, $result.
	ReadsSent, ReadsItem, ReadsResult bool
}

// Defer implements decode.Deferred, since Call takes defaults from its step.
func (*Correction) Defer() {}

// Corrections lists the calls of the step's `amend` and `undo`.
func (s *Step) Corrections() (calls []*Step) {
	for _, c := range []*Correction{s.Amend, s.Undo} {
		if c != nil && c.Call != nil {
			calls = append(calls, c.Call)
		}
	}
	return calls
}

// CallName is the step's name, with `amend` or `undo` after it for a correction.
func (s *Step) CallName() string {
	switch {
	case s.Undoes:
		return s.Name + ".undo"
	case s.Corrects != nil:
		return s.Name + ".amend"
	}
	return s.Name
}

// Calls yields each step that has a destination, followed by its corrections. It leaves out waits and approvals.
func (f *Flow) Calls() iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for _, step := range f.Steps {
			for _, call := range append([]*Step{step}, step.Corrections()...) {
				if call.To != "" && !yield(call) {
					return
				}
			}
		}
	}
}

// completeCorrections decodes the `amend` and the `undo` of each step that has a destination.
func (l *loader) completeCorrections(f *Flow) {
	for _, step := range f.Steps {
		for _, field := range []**Correction{&step.Amend, &step.Undo} {
			switch at := l.Places[field]; {
			case *field == nil || step.To == "" || at.Value.Is(Ignore) || at.Value.Shape == decode.Unreadable:
			case at.Value.Shape != decode.Mapping:
				l.Refuse(field, decode.Say("correction.shape", "Key", at.Key), decode.Say("correction.shape_hint", "Key", at.Key))
			default:
				(*field).Call = l.decodeCall(step, at.Entry, field == &step.Undo)
			}
		}
	}
}

func (l *loader) decodeCall(step *Step, e decode.Entry, undoes bool) *Step {
	call := new(Step)
	l.FillOver(e, call, CallKeys, defaultsOf(l.Places[step].Value, e.Value, undoes))
	call.Corrects, call.Undoes, call.ReadOnly = step, undoes, new(false)
	if call.Operation = l.operations[e.Value]; !e.Value.Has("do") && !undoes && call.To == step.To {
		call.Operation = step.Operation
	}
	if !l.Written(&call.Repeatable) {
		call.Repeatable = call.Method == "PUT" || call.Method == "DELETE" //nolint:usestdlibvars // config imports no net/http
	}
	return call
}

// defaultsOf picks the entries of a step that its correction has, unless it writes its own.
func defaultsOf(step, correction *decode.Node, undoes bool) []decode.Entry {
	has := func(key string) bool { _, written := correction.Find(key); return written }
	keys := []string{"name", "renamed_from", "to"}
	stepTo, _ := step.Find("to")
	// Headers may hold a credential, which is not for another destination.
	if to, written := correction.Find("to"); !written || to.Value.Text == stepTo.Value.Text {
		if !has("do") {
			keys = append(keys, "headers", "success", "recipients")
		}
		if !undoes && (!has("do") || step.Under("do").Value.Text == correction.Under("do").Value.Text) {
			keys = append(keys, "subject", "with")
		}
	}
	method, hasMethod := correction.Find("method")
	if isGet := hasMethod && method.Value.Is("GET"); !undoes && !isGet && !has("sql") && !has("do") && !slices.ContainsFunc(contentKeys, has) {
		keys = append(append(keys, contentKeys...), "subject", "before")
	}
	return slices.DeleteFunc(slices.Clone(step.Entries), func(e decode.Entry) bool { return !slices.Contains(keys, e.Key) })
}
