package flow

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A run keeps this many bytes for each step, shared among its items. What is larger is not kept, and a correction that
// would need it is left to a person.
const (
	maxSent  = 1 << 20
	maxShown = 256 << 10
)

func (e *evaluation) View(item string) run.View {
	scope, among, present := e.itemScope(item)
	if !present || e.step.Wait != nil { // a wait sends nothing
		return run.View{}
	}
	fingerprint, shown := e.compared(scope)
	if item != "" && e.watch() != nil { // a watch is the same for every item
		_, shown = e.request(scope)
	}
	sent := e.sent(fingerprint, scope, item, among)
	if slices.ContainsFunc(e.step.Needs, e.isOutdated) { // so the step may differ for any other record
		sent.Fingerprint = run.Fingerprint(sent.Fingerprint + e.run.Input.Hash)
	}
	if len(shown) > maxShown/among {
		shown = ""
	}
	return run.View{Sent: sent, Shown: expr.Text(mask.WithoutSecrets(e.Config.Secrets, shown))}
}

// isOutdated reports whether a result is of a read, or of a new value or item, that a dismissed run does not make.
func (e *evaluation) isOutdated(need config.Need) bool {
	past := run.FindStep(e.run, need.Step.ID())
	unmade := func(item *pb.Step) bool { return !item.Done && !item.Gone }
	return e.run.Dismissed && (past.GetReadOnly() && !past.Done || slices.ContainsFunc(past.GetItems(), unmade))
}

// itemScope returns the scope of a step's own call for an item, and how many items there are.
func (e *evaluation) itemScope(item string) (scope expr.Scope, among int, present bool) {
	if item == "" {
		return e.base, 1, true
	}
	l := e.listing()
	scope = e.base
	scope.Item, present = l.values[item]
	scope.StepKey = run.StepKey(e.run, run.Unit{Step: e.step.ID(), Item: item})
	return scope, len(l.keys), present
}

// compared returns the fingerprint by which the step's call in a scope is compared with another, and what that is of.
func (e *evaluation) compared(scope expr.Scope) (fingerprint, shown string) {
	switch watch := e.watch(); {
	case e.step.Approve != nil:
		question, _ := e.question() // one that fails differs, and stops the run when it is asked again
		return run.Fingerprint(question), ""
	case watch == nil:
		return e.request(scope)
	case e.watched.by != watch:
		scope.Now = e.run.CreatedAt.AsTime()
		values, _ := watch.All(scope.Record, scope) // the classifier has stopped a run for which it fails
		text := expr.Encode(values)
		e.watched = watched{watch, `{"watch":` + text + `}`, run.Fingerprint(text)}
	}
	return e.watched.fingerprint, e.watched.text
}

// sent returns what a run keeps of the step's call in a scope.
func (e *evaluation) sent(fingerprint string, scope expr.Scope, item string, among int) *pb.Sent {
	sent := &pb.Sent{Fingerprint: fingerprint}
	for _, c := range []*config.Correction{e.step.Amend, e.step.Undo} {
		if c != nil && c.ReadsSent && sent.Body == "" {
			sent.Body = within(maxSent/among, ownBody(e.step, scope))
		}
		if c != nil && c.ReadsItem && item != "" {
			sent.Item = within(maxSent/among, expr.Encode(scope.Item))
		}
	}
	return sent
}

func within(limit int, text string) string {
	if len(text) > limit {
		return ""
	}
	return text
}

// watch returns the expression that stands for the step's request when two records are compared, or nil.
func (e *evaluation) watch() *expr.Expr {
	switch {
	case e.step.Amend != nil && e.step.Amend.Call != nil:
		return nil
	case e.Watch != nil && (!e.step.Reads(e.To(e.step)) || e.step.SendsRecord):
		return e.Watch
	case e.step.SendsRecord, e.OnlyNamesOrder && !e.step.Reads(e.To(e.step)):
		return e.PresetWatch
	}
	return nil
}

// ownBody is $sent. It is empty if the step could not be sent.
func ownBody(step *config.Step, scope expr.Scope) string {
	if len(step.Parts) == 0 || !step.Parts[0].Content {
		return expr.Encode(nil)
	}
	switch part := step.Parts[0]; {
	case part.Body != nil:
		value, err := part.Body.Eval(scope.Record, scope)
		if err != nil {
			return ""
		}
		return expr.Encode(value)
	case part.Template == step.SQL:
		return expr.Encode(fieldsRead(step, scope))
	default:
		return expr.Encode(outline(part.Template, scope))
	}
}

// request is all that the step takes from the record and from earlier results, as JSON, with its fingerprint. A read
// also depends on its `when` and its rules.
func (e *evaluation) request(scope expr.Scope) (fingerprint, shown string) {
	if scope.Now = e.run.CreatedAt.AsTime(); e.step.Each == nil || scope.Item != nil {
		shown = expr.Encode(e.withConditions(call(e.step, scope), scope))
		return run.Fingerprint(shown), shown
	}
	// Each call may hold all of the order, so together they are kept only as far as they could be shown.
	var kept strings.Builder
	fingerprint = run.FingerprintOfParts(func(add func(string)) {
		e.writeEach(scope, func(part string) {
			if add(part); kept.Len() <= maxShown {
				kept.WriteString(part)
			}
		})
	})
	return fingerprint, kept.String()
}

// writeEach writes what expr.Encode would for {"each": calls}, with the conditions, whose names sort after it.
func (e *evaluation) writeEach(scope expr.Scope, write func(part string)) {
	const start = `{"each":[`
	items, _ := e.step.Each.All(scope.Record, scope) // a failure gives none, which differs
	write(start)
	for i, item := range items {
		if scope.Item = item; i > 0 {
			write(",")
		}
		write(expr.Encode(call(e.step, scope)))
	}
	write(strings.TrimPrefix(expr.Encode(e.withConditions(map[string]any{"each": []any{}}, scope)), start))
}

func (e *evaluation) withConditions(request map[string]any, scope expr.Scope) map[string]any {
	if !e.step.Reads(e.To(e.step)) {
		return request
	}
	if e.step.When != nil {
		request["when"] = valueOf(e.step.When, scope)
	}
	if result := run.FindStep(e.run, e.step.ID()).GetResult(); result != "" && len(e.step.Rules) > 0 {
		request["rules"] = BrokenByResult(e.step, result, scope).Key()
	}
	return request
}

// call gives the value of each key that the step's driver sends.
func call(step *config.Step, scope expr.Scope) map[string]any {
	values := map[string]any{}
	for _, part := range step.Parts {
		switch {
		case part.Expr != nil:
			values[part.Key] = valueOf(part.Expr, scope)
		case part.Body != nil:
			values[part.Key] = bodyOf(part.Body, scope)
		case part.Template != nil && part.Template == step.SQL:
			values[part.Key] = holeValues(step.SQL, scope)
		case part.Template != nil:
			values[part.Key] = outline(part.Template, scope)
		}
		for name, header := range part.Headers {
			if len(header.Reads()) > 0 { // a fixed one may be a credential
				values["header "+name] = outline(header, scope)
			}
		}
	}
	if step.SendsRecord && step.Body == nil && step.With == nil {
		values["body"] = scope.Record
	}
	return values
}

func outline(t *expr.Template, scope expr.Scope) string {
	return t.Outline(func(hole *expr.Expr) string { return expr.Text(valueOf(hole, scope)) })
}

func bodyOf(b *expr.Body, scope expr.Scope) any {
	switch {
	case b.Leaf != nil:
		return valueOf(b.Leaf, scope)
	case b.Fields != nil:
		fields := make(map[string]any, len(b.Fields))
		for name, field := range b.Fields {
			fields[name] = bodyOf(field, scope)
		}
		return fields
	}
	items := make([]any, len(b.Items))
	for i, item := range b.Items {
		items[i] = bodyOf(item, scope)
	}
	return items
}

// valueOf never fails, so that one field which cannot be sent does not hide a change in another.
func valueOf(e *expr.Expr, scope expr.Scope) any {
	switch values, err := e.All(scope.Record, scope); {
	case err != nil:
		return "(" + err.Error() + ")"
	case len(values) == 1:
		return values[0]
	case len(values) == 0:
		return nil
	default:
		return values
	}
}
