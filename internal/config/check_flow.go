package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// checkFlow checks what holds whichever shop uses the flow.
func (l *loader) checkFlow(f *Flow) {
	l.checkEvents(&f.On)
	l.checkKey(f)
	l.checkRules(f.Rules)
	if !l.Valid(&f.Steps) {
		return
	}
	ids := usedIDs{}
	var names []string
	for _, step := range f.Steps {
		if slices.Contains(names, step.Name) {
			l.Refuse(&step.Name, "an earlier step is also named "+l.Quote(&step.Name), "give each step its own name")
		}
		names = append(names, step.Name)
		if l.Valid(&step.Name) {
			l.checkIdentity(ids, stepNames, &step.Name, step.Name, &step.RenamedFrom)
		}
		l.checkKind(step)
		l.checkIdentities(step)
		l.refuseReads(&step.When, "step.when_item", from("$item"))
		l.checkStep(step)
	}
	if r := f.Reconcile; r != nil {
		l.checkListings(r)
	}
	if slices.ContainsFunc(f.Steps, func(s *Step) bool { return !l.Valid(&s.Name) }) {
		return
	}
	for i, step := range f.Steps {
		l.checkStepsRead(l.ownReads(step), names, i)
		l.checkCorrections(step, names, i)
	}
	for _, beforeSteps := range []any{f.When, f.Key, f.Label, f.Creator, f.Version, f.CancelWhen, f.Watch, f.Rules, f.Reconcile} {
		l.checkStepsRead(l.readsUnder(beforeSteps), names, 0)
	}
}

// checkStepsRead checks each $steps.NAME among reads, where only the first `done` steps have a result.
func (l *loader) checkStepsRead(reads []fieldRead, names []string, done int) {
	for _, read := range reads {
		if read.From != "$steps" || len(read.Path) == 0 {
			continue
		}
		name, at := read.Path[0], l.Places[read.field].Position
		if i := slices.Index(names, name); i < 0 {
			l.Problems.Add(at, "there is no step "+l.QuotePart(read.field, name), decode.Suggest(name, names))
		} else if i >= done {
			l.Problems.Add(at, "the step "+l.QuotePart(read.field, name)+" has not run yet at this point",
				"$steps holds only earlier steps")
		}
	}
}

func (l *loader) checkStep(s *Step) {
	l.checkRules(s.Rules)
	l.checkHeaderNames(&s.Headers)
	l.checkPath(&s.Path)
	l.checkNoBody(&s.Method, &s.Body, &s.Form)
	l.excludes(&s.Form, &s.Body, decode.Say("request.one_body"))
	l.checkRequest(s)
	l.checkReplies(s.Replies)
	l.checkWith(s)
	if lookup := s.Lookup; lookup != nil {
		l.checkPath(&lookup.Path)
		l.checkNoBody(&lookup.Method, &lookup.Body)
		for i, status := range lookup.NotFound {
			if status < 100 || status > 599 {
				l.Refuse(&lookup.NotFound[i], "`not_found` lists HTTP statuses", "write not_found: [404]")
			}
		}
	}
	if s.Schema.Value != nil && !isSchema(s.Schema.Value) {
		l.Refuse(&s.Schema, "`schema` is not a JSON Schema that stands by itself",
			"write {type: object, properties: {quantity: {type: number}}, required: [quantity]}")
	}
}

// CompileSchema compiles a step's `schema`. It follows no $ref to a file or a URL.
func CompileSchema(value any) (*jsonschema.Schema, error) {
	const location = "motlan:///schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.AssertFormat()
	if err := compiler.AddResource(location, value); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

func isSchema(value any) bool {
	_, err := CompileSchema(value)
	return err == nil
}

// checkPath keeps a record from choosing the host, as `@evil.example` or `.evil.example` after a URL would.
func (l *loader) checkPath(path **expr.Template) {
	if *path == nil {
		return
	}
	if text := (*path).String(); text != "" && strings.IndexAny(text, "/?") != 0 {
		l.Refuse(path, "`path` must begin with / or ?", `it is added to the destination's url, as in '/slips/\(.id)'`)
	}
	l.checkHoles(path)
}

func (l *loader) checkNoBody(method *string, bodies ...**expr.Body) {
	for _, body := range bodies {
		if *body != nil && *method == "GET" && l.Valid(method) {
			l.Refuse(body, fmt.Sprintf("a GET has no `%s`", l.Places[body].Key),
				"put the values in `query`, or write `method: POST`")
		}
	}
}

func (l *loader) checkListings(r *Reconcile) {
	if source := r.Source; source != nil {
		l.checkPath(&source.Path)
		if source.Key != nil {
			l.Refuse(&source.Key, "`source` takes no `key`", "remove it: the flow's own key applies to its records")
		}
	}
	if target := r.Target; target != nil {
		l.checkPath(&target.Path)
		if target.Key == nil {
			l.Refuse(&target.Key, "`target` needs `key`", "say where each item has the flow's key, such as `key: .order`")
		}
	}
}
