package config

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// from picks the reads that start from one of these.
func from(sources ...string) func(fieldRead) bool {
	return func(read fieldRead) bool { return slices.Contains(sources, read.From) }
}

// refuseReads refuses an expression that makes a forbidden read, with the phrase id and its hint.
func (l *loader) refuseReads(field **expr.Expr, id string, forbidden func(fieldRead) bool) {
	reads := l.readsUnder(*field)
	if i := slices.IndexFunc(reads, forbidden); i >= 0 {
		l.Refuse(field, decode.Say(id, "Key", l.Places[field].Key, "Read", l.QuotePart(field, reads[i].String())), decode.Say(id+"_hint"))
	}
}

// ownReads lists what a step reads, without its corrections.
func (l *loader) ownReads(s *Step) []fieldRead {
	own := *s
	own.Amend, own.Undo = nil, nil
	return l.readsUnder(&own)
}

// checkIdentities checks `item_key` and `once`, which say what is written once.
func (l *loader) checkIdentities(s *Step) {
	for _, field := range []**expr.Expr{&s.ItemKey, &s.Once} {
		l.refuseReads(field, "step.unstable", from(expr.Clock, "$event", "$step_key"))
	}
	l.needs(&s.ItemKey, &s.Each, decode.Say("step.item_key_alone_hint"))
	if s.ItemKey != nil && !slices.ContainsFunc(l.readsUnder(s.ItemKey), from("$item")) {
		l.Refuse(&s.ItemKey, decode.Say("step.item_key_constant"), decode.Say("step.item_key_hint"))
	}
	l.excludes(&s.Once, &s.Each, decode.Say("step.once_each_hint"))
	for _, field := range []**Correction{&s.Amend, &s.Undo} {
		l.excludes(field, &s.Once, decode.Say("step.once_corrected_hint"))
	}
}

// checkCorrections checks the `amend` and the `undo` of the step at index i.
func (l *loader) checkCorrections(s *Step, names []string, i int) {
	for _, call := range s.Corrections() {
		key := l.Places[call].Key
		l.checkStep(call)
		l.checkSentFields(s, call)
		l.checkStepsRead(l.readsUnder(call), names, i+1)
		if call.To == s.To && s.Path != nil && l.Absent(&call.Path) && l.Absent(&call.Query) {
			l.Refuse(&call.Path, decode.Say("correction.no_path", "Key", key), decode.Say("correction.no_path_hint"))
		}
		// An operation's `undo` may ask for the state of what was written, since its author knows what "cancelled" looks like.
		asksForState := s.Operation != nil && call.Undoes && call.Lookup != nil && call.Lookup.Match != nil
		if call.Lookup != nil && !asksForState && !l.asksBy(call, "$step_key") {
			l.Refuse(&call.Lookup, decode.Say("correction.lookup", "Key", key), decode.Say("correction.lookup_hint"))
		}
		for _, read := range l.readsUnder(call) {
			if s.Each != nil && read.From == "$steps" && len(read.Path) > 0 && read.Path[0] == s.Name {
				l.Refuse(read.field, decode.Say("correction.own_list", "Key", key, "Step", s.Name), decode.Say("correction.own_list_hint"))
			}
		}
	}
}

// asksBy reports whether a step's lookup picks its write by one of these variables. One with a problem is taken to.
func (l *loader) asksBy(s *Step, variables ...string) bool {
	lookup := s.Lookup
	if !l.Valid(lookup, &lookup.Path, &lookup.Query, &lookup.Body, &lookup.Found, &lookup.Match) {
		return true
	}
	picking := Lookup{Path: lookup.Path, Query: lookup.Query, Body: lookup.Body, Found: lookup.Found, Match: lookup.Match}
	return l.takesFrom(s, &picking, variables...)
}

// takesFrom reports whether a part of a step reads one of these variables, itself or by way of $with.
func (l *loader) takesFrom(s *Step, part any, variables ...string) bool {
	var reads []expr.Read
	for _, read := range l.readsUnder(part) {
		reads = append(reads, read.Read)
	}
	return slices.ContainsFunc(s.throughInputs(reads), func(read expr.Read) bool { return slices.Contains(variables, read.From) })
}

// checkWriteKeys checks the keys that depend on whether a call writes, which its destination has a say in.
func (l *loader) checkWriteKeys(s *Step, to *Destination) {
	switch reads := s.Reads(to); {
	case !l.Valid(&s.Method, &s.ReadOnly):
	case reads && s.Corrects != nil:
		l.Refuse(&s.To, decode.Say("correction.cannot_write", "Key", l.Places[s].Key, "Type", to.Type), decode.Say("correction.cannot_write_hint"))
	case reads:
		for _, field := range []any{&s.Once, &s.Amend, &s.Undo} {
			if l.Written(field) {
				l.Refuse(field, decode.Say("step.only_reads", "Key", l.Places[field].Key), decode.Say("step.only_reads_hint"))
			}
		}
	case s.Each != nil && l.Absent(&s.ItemKey):
		l.Refuse(&s.Each, decode.Say("step.no_item_key"), decode.Say("step.no_item_key_hint"))
	case s.sharesReference() && s.Corrects != nil:
		l.Refuse(&s.Resend, decode.Say("connector.correction_reference", "Key", l.Places[s].Key),
			decode.Say("connector.correction_reference_hint", "Reference", s.Resend.name()))
	case s.sharesReference():
		l.Refuse(&s.Resend, decode.Say("connector.shared_reference"), decode.Say("connector.shared_reference_hint", "Reference", s.Resend.name()))
	case s.Operation != nil && s.Lookup != nil && to.Idempotency == nil && l.asksByUnsentKey(s):
		l.Refuse(&s.Lookup, decode.Say("connector.key_not_sent"), decode.Say("connector.key_not_sent_hint"))
	case s.Each != nil && s.Lookup != nil && !l.asksBy(s, "$step_key", "$item"):
		l.Refuse(&s.Lookup, decode.Say("step.item_lookup"), decode.Say("step.item_lookup_hint"))
	}
}

// checkCorrectionVariables refuses $sent and $result outside a correction, where they would be null.
func (l *loader) checkCorrectionVariables() {
	allowed := map[any]bool{}
	for _, f := range l.config.Flows {
		for _, step := range f.Steps {
			for _, read := range l.readsUnder(step.Corrections()) {
				allowed[read.field] = true
			}
		}
	}
	for _, read := range l.readsUnder([]any{l.config.Flows, l.config.Shops, l.config.Channels}) {
		if from("$sent", "$result")(read) && !allowed[read.field] {
			l.Refuse(read.field, decode.Say("correction.variable", "Variable", read.From), decode.Say("correction.variable_hint"))
		}
	}
}

// asksByUnsentKey reports whether a call's lookup asks by a step key that its request does not carry.
func (l *loader) asksByUnsentKey(s *Step) bool {
	return !s.Repeatable && l.Valid(&s.Path, &s.Query, &s.Headers, &s.Body, &s.Form, &s.Raw, &s.With) &&
		l.takesFrom(s, s.Lookup, "$step_key") && !l.takesFrom(s, []any{s.Path, s.Query, s.Headers, s.Body, s.Form, s.Raw}, "$step_key")
}

// warnAboutUnsentKey notices a call whose lookup could never find it.
func (l *loader) warnAboutUnsentKey(s *Step, to *Destination) {
	switch {
	case s.Lookup == nil || to.Idempotency != nil || !l.asksByUnsentKey(s):
	case s.Corrects != nil:
		l.Warn(&s.Lookup, decode.Say("correction.key_not_sent", "Key", l.Places[s].Key), decode.Say("correction.key_not_sent_hint"))
	default:
		l.Warn(&s.Lookup, decode.Say("connector.key_not_sent"), decode.Say("connector.key_not_sent_hint"))
	}
}

// findWriteReads works out what the writer must keep for each step, once every call has its Needs.
func (l *loader) findWriteReads(f *Flow) {
	f.CancelsByEvent = slices.ContainsFunc(l.readsUnder(f.CancelWhen), from("$event"))
	for _, step := range f.Steps {
		for _, c := range []*Correction{step.Amend, step.Undo} {
			if c != nil && c.Call != nil {
				reads := l.readsUnder(c.Call)
				c.ReadsSent, c.ReadsItem = slices.ContainsFunc(reads, from("$sent")), slices.ContainsFunc(reads, from("$item"))
				c.ReadsResult = slices.ContainsFunc(reads, func(r fieldRead) bool { return r.From == "$result" && !r.Optional })
				step.ResultNeeded = step.ResultNeeded || c.ReadsResult
			}
		}
		for _, s := range append(step.Corrections(), step) {
			s.SendsRecord = slices.ContainsFunc(s.content(), givesRecord)
			for _, need := range s.Needs {
				need.Step.ResultNeeded = true
			}
		}
	}
}

// givesRecord reports whether an expression passes on fields that it does not name, as `.` and `del(.note)` do.
// Reads alone cannot tell, since any function counts as reading its whole input.
func givesRecord(e *expr.Expr) bool {
	const unnamed = "a-field-that-no-flow-names"
	whole := slices.DeleteFunc(e.Reads(), func(read expr.Read) bool { return recordPath(read) != expr.Input })
	if len(whole) == 0 || slices.ContainsFunc(whole, func(read expr.Read) bool { return read.Intact }) {
		return len(whole) > 0
	}
	record := map[string]any{unnamed: unnamed}
	values, _ := e.All(record, expr.Scope{Record: record}) // one that fails needs fields by name
	return strings.Contains(expr.Encode(values), unnamed)
}
