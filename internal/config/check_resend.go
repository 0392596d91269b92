package config

import (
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

// checkReferencesIn refuses two calls of a shop that may send one account the same reference. The destination would
// answer the second with the first one's write, and the run would be done with nothing written.
func (l *loader) checkReferencesIn(shop *Shop) {
	earlier := map[string][]referenceUse{} // by request
	for _, flow := range l.config.FlowsOf(shop) {
		for step := range flow.Calls() {
			if step.Resend == nil || l.takesFrom(step, step.Resend, "$step_key") {
				continue
			}
			u := referenceUse{lookupUse: lookupUse{l.config, shop, flow, step, step.byReference()}}
			reads := u.throughKey(step.throughInputs(step.Resend.Reference.Reads()))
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
	return &Lookup{Path: s.Path, Body: &expr.Body{Leaf: s.Resend.Reference}}
}

// sharesReference reports whether the writes of one call, for its items, values or edits, could have one reference.
func (l *loader) sharesReference(s *Step) bool {
	switch {
	case s.Resend == nil || s.Resend.Reference == nil || l.takesFrom(s, s.Resend, "$step_key"):
		return false
	case s.Corrects != nil:
		return !s.Undoes || s.Corrects.Each != nil && !l.takesFrom(s, s.Resend, "$item", "$sent", "$result")
	case s.Each != nil:
		return !l.takesFrom(s, s.Resend, "$item")
	}
	return s.Once != nil && l.takesFrom(s, s.Resend, "$key")
}
