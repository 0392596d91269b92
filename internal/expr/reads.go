package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// What a Read may start from, besides one of Variables.
const (
	Input = "."
	Clock = "now"
)

// A Read is a value that an expression takes from outside itself. `$vars.a`, `$vars["a"]`, `$vars | .a` and
// `$vars as $v | $v.a` are the same Read.
type Read struct {
	// From is a variable, Input or Clock.
	From string
	// Path has the field names up to the first index that is not one. Anything under it may be used.
	Path []string
	// Optional says that the expression allows for the value's absence, with // or ?.
	Optional bool
	// Intact says that the result holds the whole value, so that different values give different results.
	Intact bool
}

// String spells the Read as jq does.
func (r Read) String() string {
	var path strings.Builder
	for _, name := range r.Path {
		if parsed, err := gojq.Parse("." + name); err != nil || parsed.Term == nil || parsed.Term.Index == nil ||
			parsed.Term.Index.Name != name {
			name = Encode(name)
		}
		path.WriteString("." + name)
	}
	if r.From == Input && len(r.Path) > 0 {
		return path.String()
	}
	return r.From + path.String()
}

// In returns what the Read finds in the value that it starts from, and how many names of its Path exist there.
// Anything under null is null.
func (r Read) In(root any) (value any, depth int) {
	for i, name := range r.Path {
		object, _ := root.(map[string]any)
		field, present := object[name]
		if !present && root != nil {
			return nil, i
		}
		root = field
	}
	return root, len(r.Path)
}

// Reads lists what the expression reads, in the order of its text.
func (e *Expr) Reads() []Read {
	var found []Read
	names := map[string]*Read{}
	for _, variable := range append(slices.Clone(Variables), Clock) {
		names[variable] = &Read{From: variable}
	}
	tracer{found: &found, names: names, input: &Read{From: Input}, intact: true}.use(e.query)
	return found
}

// Reads lists what the template's holes read.
func (t *Template) Reads() (reads []Read) {
	for _, hole := range t.holes {
		reads = append(reads, hole.Reads()...)
	}
	return reads
}

// A tracer finds the Reads at one place in a syntax tree. Its methods return the Read that a node passes on, or nil
// if the node computes a new value. A Read is added to found only where it is used, since until then its path may
// still grow.
type tracer struct {
	found *[]Read
	// names has the Read behind each variable in scope, and behind `now` unless a def hides it.
	names            map[string]*Read
	input            *Read
	optional, intact bool
}

func (t tracer) add(r *Read) {
	if r != nil {
		*t.found = append(*t.found, Read{r.From, r.Path, r.Optional || t.optional, t.intact})
	}
}

func (t tracer) use(queries ...*gojq.Query) {
	for _, q := range queries {
		if q != nil {
			t.add(t.query(q))
		}
	}
}

// operand is the tracer for what an operator or a function computes with.
func (t tracer) operand(intact bool) tracer {
	t.optional, t.intact = false, t.intact && intact
	return t
}

func (t tracer) withInput(input *Read) tracer {
	t.input = input
	return t
}

func (t tracer) withName(name string, value *Read) tracer {
	t.names = maps.Clone(t.names)
	t.names[name] = value
	return t
}

func (t tracer) query(q *gojq.Query) *Read {
	for _, def := range q.FuncDefs {
		if len(def.Args) == 0 {
			t = t.withName(def.Name, nil)
		}
		body := t.operand(false).withInput(nil)
		for _, parameter := range def.Args {
			body = body.withName(parameter, nil)
		}
		body.use(def.Body)
	}
	switch {
	case q.Term != nil:
		return t.term(q.Term)
	case q.Left == nil:
		return t.input
	case len(q.Patterns) > 0:
		return t.binding(q.Patterns, t.operand(false).query(q.Left)).query(q.Right)
	case q.Op == gojq.OpPipe:
		left := t
		left.intact = t.intact && keepsInput(q.Right)
		return t.withInput(left.query(q.Left)).query(q.Right)
	case q.Op == gojq.OpAlt:
		left := t.operand(true)
		left.optional = true
		left.use(q.Left)
		t.intact = false
		t.use(q.Right)
	default:
		t.operand(q.Op == gojq.OpAdd || q.Op == gojq.OpComma).use(q.Left, q.Right)
		if _, isUpdate := updates[q.Op]; isUpdate || q.Op == gojq.OpAssign || q.Op == gojq.OpModify {
			t.operand(false).add(t.input)
		}
	}
	return nil
}

// keepsInput reports whether q only converts its input to another form.
func keepsInput(q *gojq.Query) bool {
	if q.Op == gojq.OpPipe && len(q.Patterns) == 0 {
		return keepsInput(q.Left) && keepsInput(q.Right)
	}
	term := bareTerm(q)
	return term.Type == gojq.TermTypeFormat && term.Str == nil || calls(q, conversions...)
}

// conversions give their whole input in another form.
var conversions = []string{"tostring", "tonumber", "tojson", "join"}

func (t tracer) binding(patterns []*gojq.Pattern, value *Read) tracer {
	for _, pattern := range patterns {
		switch {
		case pattern == nil:
		case pattern.Name != "":
			t = t.withName(pattern.Name, value)
		case pattern.Array != nil:
			t.operand(false).add(value)
			t = t.binding(pattern.Array, nil)
		default:
			for _, field := range pattern.Object {
				part := t.operand(false).withInput(value).field(field.Key, field.KeyString, field.KeyQuery)
				if strings.HasPrefix(field.Key, "$") {
					t = t.withName(field.Key, part)
				}
				t = t.binding([]*gojq.Pattern{field.Val}, part)
			}
		}
	}
	return t
}

// field returns the part of the input that an object's key names, in a pattern or in {name}.
func (t tracer) field(name string, text *gojq.String, computed *gojq.Query) *Read {
	return t.index(t.input, &gojq.Index{Name: strings.TrimPrefix(name, "$"), Str: text, Start: computed})
}

func (t tracer) index(of *Read, index *gojq.Index) *Read {
	name, fixed := fieldName(index)
	if fixed && of != nil {
		return &Read{From: of.From, Path: append(slices.Clone(of.Path), name), Optional: of.Optional}
	}
	t.intact = false
	t.add(of)
	if index != nil {
		t.operand(false).text(index.Str)
		t.operand(false).use(index.Start, index.End)
	}
	return nil
}

func (t tracer) text(s *gojq.String) {
	if s != nil {
		t.use(s.Queries...)
	}
}

func (t tracer) term(term *gojq.Term) *Read {
	optional := slices.ContainsFunc(term.SuffixList, func(s *gojq.Suffix) bool { return s.Optional })
	t.optional, t.intact = t.optional || optional, t.intact && (len(term.SuffixList) == 0 || optional && len(term.SuffixList) == 1)
	value := t.head(term)
	for _, suffix := range term.SuffixList {
		if !suffix.Optional {
			value = t.index(value, suffix.Index)
		}
	}
	if value != nil && optional {
		return &Read{From: value.From, Path: value.Path, Optional: true}
	}
	return value
}

// head traces a term without its suffixes.
func (t tracer) head(term *gojq.Term) *Read {
	part, computed := t.operand(true), t.operand(false)
	switch term.Type {
	case gojq.TermTypeIdentity:
		return t.input
	case gojq.TermTypeIndex:
		return t.index(t.input, term.Index)
	case gojq.TermTypeQuery:
		return t.query(term.Query)
	case gojq.TermTypeFunc:
		return t.call(term.Func)
	case gojq.TermTypeRecurse:
		computed.add(t.input)
	case gojq.TermTypeString, gojq.TermTypeFormat:
		if part.text(term.Str); term.Str == nil {
			t.add(t.input)
		}
	case gojq.TermTypeArray:
		part.use(term.Array.Query)
	case gojq.TermTypeObject:
		part.object(term.Object)
	case gojq.TermTypeUnary:
		computed.add(computed.term(term.Unary.Term))
	case gojq.TermTypeIf:
		t.branches(term.If)
	case gojq.TermTypeTry:
		t.intact = false
		t.use(term.Try.Body)
		t.withInput(nil).use(term.Try.Catch)
	case gojq.TermTypeReduce:
		computed.use(term.Reduce.Query, term.Reduce.Start)
		computed.binding(term.Reduce.Patterns, nil).withInput(nil).use(term.Reduce.Update)
	case gojq.TermTypeForeach:
		computed.use(term.Foreach.Query, term.Foreach.Start)
		computed.binding(term.Foreach.Patterns, nil).withInput(nil).use(term.Foreach.Update, term.Foreach.Extract)
	case gojq.TermTypeLabel:
		computed.use(term.Label.Body)
	default: // a constant
	}
	return nil
}

func (t tracer) call(f *gojq.Func) *Read {
	if value := t.names[f.Name]; len(f.Args) == 0 && value != nil || strings.HasPrefix(f.Name, "$") {
		return value
	}
	t.intact = t.intact && slices.Contains(conversions, f.Name)
	t.add(t.input)
	t.operand(false).withInput(nil).use(f.Args...) // what they read of the input is within that
	return nil
}

func (t tracer) object(object *gojq.Object) {
	for _, pair := range object.KeyVals {
		switch {
		case strings.HasPrefix(pair.Key, "$"):
			t.add(t.names[pair.Key])
		case pair.Val == nil:
			t.add(t.field(pair.Key, pair.KeyString, pair.KeyQuery))
		default:
			t.text(pair.KeyString)
			t.use(pair.KeyQuery)
		}
		t.use(pair.Val)
	}
}

func (t tracer) branches(choice *gojq.If) {
	t.intact = false
	t.operand(false).use(choice.Cond)
	t.use(choice.Then)
	for _, elif := range choice.Elif {
		t.operand(false).use(elif.Cond)
		t.use(elif.Then)
	}
	if t.use(choice.Else); choice.Else == nil {
		t.add(t.input)
	}
}
