package config

import (
	"cmp"
	"os"
	"slices"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// checkConnector checks what holds whichever destination and step use a connector.
func (l *loader) checkConnector(c *Connector) {
	for name, setting := range c.Settings {
		if l.checkName(stepNames, setting, name); slices.Contains([]string{"type", "url", tokenURLKey}, name) {
			l.Refuse(setting, decode.Say("connector.setting_reserved", "Key", name), decode.Say("connector.driver_name_hint"))
		}
	}
	for name, o := range c.Operations {
		if l.checkName(stepNames, o, name); o.Call == nil {
			continue
		}
		for _, call := range append(o.Call.Corrections(), o.Call) {
			l.checkStep(call)
			l.checkOperationReads(c, o, call)
		}
		for _, setting := range c.SettingNames() {
			if l.Places[o].Value.Uses(setting) {
				l.Refuse(o, decode.Say("connector.setting_in_operation", "Key", setting), decode.Say("connector.setting_in_operation_hint", "Key", setting))
			}
		}
	}
}

// checkOperationReads keeps an operation to its inputs and settings. If it read the record, an edit would go unseen.
func (l *loader) checkOperationReads(c *Connector, o *Operation, call *Step) {
	request := []any{call.Path, call.Query, call.Headers, call.Body, call.Form, call.Raw, o.Inputs}
	if call.Lookup != nil {
		request = append(request, call.Lookup.Path, call.Lookup.Query, call.Lookup.Body)
	}
	if call.Before != nil {
		request = append(request, call.Before.Path, call.Before.Query, call.Before.Body)
	}
	foreign := slices.DeleteFunc(l.readsUnder(request), func(read fieldRead) bool {
		whole, isExpr := read.field.(*expr.Expr)
		return read.From != expr.Input || len(read.Path) == 0 && !read.Intact && (!isExpr || !givesRecord(whole))
	})
	for _, read := range append(l.ownReads(call), l.readsUnder(o.Inputs)...) {
		name := cmp.Or(append(slices.Clone(read.Path), "")...)
		switch setting := c.Settings[name]; {
		case from("$record", "$steps", "$item", "$vars")(read):
			foreign = append(foreign, read)
		case name == "":
		case (read.From == "$with" || read.From == "$sent") && o.Inputs[name] == nil && !o.Open:
			l.Refuse(read.field, decode.Say("connector.input_unknown", "Operation", o.Name, "Name", decode.Quote(name)), decode.Suggest(name, sortedKeys(o.Inputs)))
		case read.From == "$settings" && setting == nil:
			l.Refuse(read.field, decode.Say("connector.setting_unknown", "Type", c.Name, "Key", decode.Quote(name)), decode.Suggest(name, c.SettingNames()))
		case read.From == "$settings" && setting.Type == typeSecret:
			l.Refuse(read.field, decode.Say("connector.secret_read", "Key", name), decode.Say("connector.secret_read_hint"))
		}
	}
	for _, read := range foreign {
		l.Refuse(read.field, decode.Say("connector.reads_record", "Read", l.QuotePart(read.field, read.String())), decode.Say("connector.reads_record_hint"))
	}
}

// checkWith checks a step's inputs, as far as that can be done without a record.
func (l *loader) checkWith(s *Step) {
	if step := s.Corrects; s.Operation == nil && (step == nil || step.Operation != nil || l.Absent(&step.Do)) {
		l.needs(&s.With, &s.Do, decode.Say("connector.with_alone_hint"))
	}
	o := s.Operation
	if o == nil || !l.Valid(&s.With) || !l.Valid(&o.Inputs) {
		return
	}
	at, given := l.Places[&s.With].Entry, s.With
	if given == nil {
		at, given = decode.Entry{Position: at.Position, Value: &decode.Node{}}, &expr.Body{Fields: map[string]*expr.Body{}}
	}
	l.checkInput(o, &Input{Type: Types{[]string{typeObject}}, Fields: o.Inputs}, "", at, given)
}

// checkInput checks what is given for one input, or with no name for all of `with`.
func (l *loader) checkInput(o *Operation, input *Input, name string, at decode.Entry, given *expr.Body) {
	refuse := func(err error) {
		l.Problems.Add(at.Position, phrase.Of(err).In(phrase.Locale(os.Getenv)), input.About)
	}
	shape := ""
	switch {
	case given.Fields != nil:
		shape = typeObject
	case given.Items != nil, given.Leaf.GivesList():
		shape = typeList
	case len(given.Leaf.Reads()) == 0:
		value, err := given.Leaf.One(nil, expr.Scope{})
		if _, fits := input.Type.convert(value); err == nil && !fits && (value != nil || input.Required()) {
			shape = typeOf(value)
		}
		if shape != "" {
			refuse(wrongType(cmp.Or(name, "with"), input.Type.String(), shape))
		}
		return
	case given.Leaf.GivesText() && !slices.Contains(input.Type.names, typeNumber) && !slices.Contains(input.Type.names, typeInteger):
		shape = typeText
	}
	if shape != "" && !slices.Contains(input.Type.names, shape) {
		refuse(wrongType(cmp.Or(name, "with"), input.Type.String(), shape))
		return
	}
	for i, item := range given.Items {
		if node := at.Value.Items[i]; input.Fields != nil {
			l.checkInput(o, input.item(), name+"[]", decode.Entry{Position: node.Position, Value: node}, item)
		}
	}
	if given.Fields != nil {
		l.checkInputFields(o, input.Fields, name, at, given.Fields)
	}
}

func (l *loader) checkInputFields(o *Operation, inputs Inputs, prefix string, at decode.Entry, given map[string]*expr.Body) {
	open := o.Open || prefix != ""
	if prefix != "" {
		prefix += "."
	}
	unused := slices.DeleteFunc(sortedKeys(inputs), func(name string) bool { return given[name] != nil })
	missing := slices.DeleteFunc(slices.Clone(unused), func(name string) bool { return !inputs[name].Required() })
	for _, e := range at.Value.Entries {
		// Where others are passed on, a name is only taken for a typo of one that is missing, or in another letter case.
		near := decode.Nearest(e.Key, missing)
		if i := slices.IndexFunc(unused, func(name string) bool { return decode.OneTypo(name, e.Key) }); near == "" && i >= 0 {
			near = unused[i]
		}
		switch {
		case inputs[e.Key] != nil:
			l.checkInput(o, inputs[e.Key], prefix+e.Key, e, given[e.Key])
		case near != "" || !open:
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == near })
			l.Problems.Add(e.Position, decode.Say("connector.input_unknown", "Operation", o.Name, "Name", decode.Quote(prefix+e.Key)),
				decode.Suggest(cmp.Or(near, e.Key), sortedKeys(inputs)))
		}
	}
	for _, name := range missing {
		l.Problems.Add(at.Position, decode.Say("connector.input_missing", "Operation", o.Name, "Name", prefix+name), inputs[name].About)
	}
}

// checkOperationVariables refuses $with and $before where they would be null.
func (l *loader) checkOperationVariables() {
	type use struct {
		field    any
		variable string
	}
	allowed := map[use]bool{}
	for _, f := range l.config.Flows {
		for s := range f.Calls() {
			for _, read := range l.readsUnder([]any{s.Path, s.Query, s.Headers, s.Body, s.Form, s.Raw}) {
				allowed[use{read.field, "$before"}] = s.Before != nil
			}
			for _, read := range l.readsUnder([]any{s.Path, s.Query, s.Headers, s.Body, s.Form, s.Raw, s.Before, s.Lookup, s.Resend, s.Success, s.Replies, s.Result}) {
				allowed[use{read.field, "$with"}] = s.Operation != nil
			}
		}
	}
	for _, read := range l.readsUnder([]any{l.config.Flows, l.config.Shops, l.config.Channels}) {
		if from("$with", "$before")(read) && !allowed[use{read.field, read.From}] {
			l.Refuse(read.field, decode.Say("connector.variable", "Variable", read.From), decode.Say("connector.variable_hint"))
		}
	}
}
