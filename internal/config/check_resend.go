package config

import (
	"regexp"
	"slices"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// A referenceUse is the reference that one call of a shop sends under `resend`.
type referenceUse struct {
	lookupUse
	// fields are those that it is made of, and uniqueID is as lookupUse.uniqueID gives it.
	fields   []string
	uniqueID string
}

// checkReferencesAreKnown refuses a `with` that does not show what its reference is made of, unless its one write
// for each run is all that goes there. It reports whether there is none.
func (l *loader) checkReferencesAreKnown() bool {
	calls := map[string][]*Step{} // by account and path
	for _, shop := range l.config.Shops {
		for _, flow := range l.config.FlowsOf(shop) {
			for step := range flow.Calls() {
				if step.Resend != nil {
					place := expr.Encode(lookupUse{l.config, shop, flow, step, &Lookup{Path: step.Path}}.request())
					calls[place] = append(calls[place], step)
				}
			}
		}
	}
	refused := map[*Step]bool{}
	for _, steps := range calls {
		for _, s := range steps {
			if alone := len(steps) == 1 && s.Each == nil && s.Once == nil && s.Corrects == nil; !alone && !refused[s] && s.hidesReference() {
				refused[s] = true
				l.Refuse(s.Resend, decode.Say("connector.hidden_reference", "Reference", s.Resend.name()), decode.Say("connector.hidden_reference_hint"))
			}
		}
	}
	return len(refused) == 0
}

func (s *Step) hidesReference() bool {
	return s.Operation != nil && slices.ContainsFunc(s.Resend.traced().Reads(), func(read expr.Read) bool {
		_, exact := s.inputsAt(read.Path)
		return read.From == "$with" && !exact
	})
}

var itemOfInput = regexp.MustCompile(`(\$with(?:\.\w+)+)\[\d+\]`)

// traced is the reference without an index into an input, at which the path of its Read would end.
func (r *Resend) traced() *expr.Expr {
	if e, err := expr.Compile(itemOfInput.ReplaceAllString(r.Reference.Canonical(), "$1")); err == nil {
		return e
	}
	return r.Reference
}

// refersBy reports whether a step's reference is made from one of these variables.
func (s *Step) refersBy(variables ...string) bool {
	return slices.ContainsFunc(s.throughInputs(s.Resend.traced().Reads()), func(read expr.Read) bool { return slices.Contains(variables, read.From) })
}

// checkReferencesIn refuses two calls of a shop that may send one account the same reference. The destination would
// answer the second with the first one's write, and the run would be done with nothing written.
func (l *loader) checkReferencesIn(shop *Shop) {
	earlier := map[string][]referenceUse{} // by request
	for _, flow := range l.config.FlowsOf(shop) {
		for step := range flow.Calls() {
			if step.Resend == nil || step.refersBy("$step_key") {
				continue
			}
			u := referenceUse{lookupUse: lookupUse{l.config, shop, flow, step, step.byReference()}}
			reads := u.throughKey(step.throughInputs(step.Resend.traced().Reads()))
			for _, read := range reads {
				if read.From != "$key" {
					u.fields = append(u.fields, read.String())
				}
			}
			u.fields, u.uniqueID = slices.Compact(slices.Sorted(slices.Values(u.fields))), u.lookupUse.uniqueID(reads)
			request := expr.Encode(u.request())
			for _, first := range earlier[request] {
				l.compareReferences(first, u)
			}
			earlier[request] = append(earlier[request], u)
		}
	}
}

func (l *loader) compareReferences(first, second referenceUse) {
	report := l.Refuse
	switch {
	case first.flow.On.Source != second.flow.On.Source:
		if first.uniqueID != "" && first.uniqueID == second.uniqueID {
			return
		}
	case !slices.Equal(first.fields, second.fields):
		return
	case first.flow != second.flow, first.step.When != nil && second.step.When != nil && second.step.Corrects == nil:
		report = l.Warn // they may be two ways to the one write that an order is to have
	}
	report(second.step.Resend,
		decode.Say("connector.same_reference_steps", "Step", decode.Quote(first.step.Name), "Flow", decode.Quote(first.flow.Name)),
		decode.Say("connector.same_reference_steps_hint", "Reference", second.step.Resend.name()))
}

// byReference gives a step with `resend` as a lookup that asks by its reference.
func (s *Step) byReference() *Lookup {
	return &Lookup{Path: s.Path, Body: &expr.Body{Leaf: s.Resend.traced()}}
}

// sharesReference reports whether the writes of one call, for its items, values or edits, could have one reference.
func (s *Step) sharesReference() bool {
	switch {
	case s.Resend == nil || s.Resend.Reference == nil || s.refersBy("$step_key"):
		return false
	case s.Corrects != nil:
		return !s.Undoes || s.Corrects.Each != nil && !s.refersBy("$item", "$sent", "$result")
	case s.Each != nil:
		return !s.refersBy("$item")
	}
	return s.Once != nil && s.refersBy("$key")
}
