package expr

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// onAbsent is what reading an absent field does.
type onAbsent int

const (
	giveNull onAbsent = iota
	giveMarker
	stop
)

// A marking rewrites a query to follow absent fields: see absent.go. Its fields describe the part of the query
// that is being rewritten.
type marking struct {
	onAbsent onAbsent
	// inCondition is true in a condition, where a marker is null.
	inCondition bool
	inKey       bool
	// defined has the functions and parameters that the query defines, which may shadow builtins.
	defined map[string]bool
}

// markAbsent rewrites q, whose updates must have been expanded.
func markAbsent(q *gojq.Query, m marking) *gojq.Query {
	m.defined = map[string]bool{}
	for definition := range nodes[gojq.FuncDef](q) {
		m.defined[signature(definition.Name, len(definition.Args))] = true
		for _, parameter := range definition.Args {
			m.defined[signature(strings.TrimPrefix(parameter, "$"), 0)] = true
		}
	}
	return m.query(q)
}

// optional is for where the user has allowed absence, and for paths that are assigned to.
func (m marking) optional() marking {
	m.onAbsent = giveNull
	return m
}

func (m marking) asCondition() marking {
	if m.inCondition = true; m.onAbsent == giveMarker {
		m.onAbsent = giveNull
	}
	return m
}

// inTry is for the body of try or ?. In a key, null still may not become text there.
func (m marking) inTry() marking {
	m.inCondition = m.inCondition || !m.inKey
	return m.optional()
}

// use gives the filter that handles a marker before an operation that reads a value, but not the values in it.
func (m marking) use() *gojq.Query {
	if m.inCondition {
		return callPrivate("as_null")
	}
	return callPrivate("present")
}

// useWhole is use for an operation that reads all of a value.
func (m marking) useWhole() *gojq.Query {
	if m.inCondition {
		return callPrivate("as_nulls")
	}
	return callPrivate("complete")
}

// useAsText is use for an operation that makes a value part of a text.
func (m marking) useAsText() *gojq.Query {
	if m.inKey && !m.inCondition {
		return pipe(m.useWhole(), callPrivate("key_part", call(evaluationVariable)))
	}
	return m.useWhole()
}

// through rewrites q, and passes its values through a filter unless they cannot be markers.
func (m marking) through(q, filter *gojq.Query) *gojq.Query {
	switch {
	case q == nil:
		return nil
	case isScalar(q) || isText(q) || isPredicate(q):
		return m.query(q)
	}
	return pipe(parens(m.query(q)), filter)
}

func (m marking) condition(q *gojq.Query) *gojq.Query {
	m = m.asCondition()
	return m.through(q, m.use())
}

// isPredicate reports whether q only tests its input, and passes none of it on.
func isPredicate(q *gojq.Query) bool {
	q = lastStage(q)
	return isComparison(q.Op) || q.Op == gojq.OpAnd || q.Op == gojq.OpOr || calls(q, predicates...)
}

func (m marking) query(q *gojq.Query) *gojq.Query {
	if q == nil {
		return nil
	}
	if isPredicate(q) {
		m = m.asCondition()
	}
	for _, definition := range q.FuncDefs {
		definition.Body = m.query(definition.Body)
	}
	if q.Term != nil {
		replace(q, m.path(q.Term))
	} else {
		m.operator(q)
	}
	return q
}

func (m marking) operator(q *gojq.Query) {
	left, right := q.Left, q.Right
	switch {
	case q.Op == gojq.OpPipe || q.Op == gojq.OpComma:
		q.Left, q.Right = m.bound(left, q.Patterns), m.query(right)
	case q.Op == gojq.OpAnd || q.Op == gojq.OpOr:
		q.Left, q.Right = m.condition(left), m.condition(right)
	case q.Op == gojq.OpAlt && buildsContainer(left):
		q.Left, q.Right = m.query(left), m.query(right)
	case q.Op == gojq.OpAlt:
		q.Left, q.Right = m.optional().through(left, callPrivate("as_null")), m.query(right)
	case q.Op == gojq.OpAssign || q.Op == gojq.OpModify:
		replace(q, pipe(m.use(), binary(m.optional().query(left), q.Op, m.query(right))))
	case isComparison(q.Op) && !isScalar(left) && !isScalar(right):
		q.Left, q.Right = m.through(left, m.useWhole()), m.through(right, m.useWhole())
	case q.Op == gojq.OpSub && listsNull(right):
		q.Left, q.Right = m.through(left, callPrivate("as_nulls")), m.query(right)
	case q.Op == gojq.OpAdd && m.inKey && !isTerm(left, gojq.TermTypeIdentity): // `. + x` may be a sum that starts at null
		q.Left, q.Right = m.through(left, m.useAsText()), m.through(right, m.useAsText())
	default:
		q.Left, q.Right = m.through(left, m.use()), m.through(right, m.use())
	}
}

// buildsContainer reports whether q gives a new list or object. That is never null, so a // after it is no default for its fields.
func buildsContainer(q *gojq.Query) bool {
	q = lastStage(q)
	return isTerm(q, gojq.TermTypeArray, gojq.TermTypeObject) || calls(q, "map")
}

// listsNull recognises the right side of `[.a, .b] - [null]`, which drops what is absent.
func listsNull(q *gojq.Query) bool {
	for item := range nodes[gojq.Term](q) {
		if item.Type == gojq.TermTypeNull {
			return isTerm(q, gojq.TermTypeArray)
		}
	}
	return false
}

// bound rewrites the source of `q as patterns`. A variable can hold a marker, but a marker cannot be taken apart.
func (m marking) bound(q *gojq.Query, patterns []*gojq.Pattern) *gojq.Query {
	if slices.ContainsFunc(patterns, func(pattern *gojq.Pattern) bool { return pattern.Name == "" }) {
		return m.through(q, m.use())
	}
	return m.query(q)
}

// path rewrites a term with its suffixes. A ? allows all that is before it to be absent.
func (m marking) path(whole *gojq.Term) *gojq.Query {
	base, suffixes := splitPath(whole)
	texts := make([]string, len(suffixes))
	optional := 0 // how many suffixes may find nothing
	for i, suffix := range suffixes {
		if texts[i] = pathText(whole, len(suffixes)-i-1); suffix.Optional {
			optional = i + 1
		}
	}
	if defaultsToEmpty(&base) { // but the default says nothing of the fields of each item, as in (.items // [])[].sku
		items := slices.IndexFunc(suffixes, func(suffix *gojq.Suffix) bool { return suffix.Iter })
		if items < 0 {
			items = len(suffixes)
		}
		optional = max(optional, items)
	}
	var q *gojq.Query
	if len(suffixes) > 0 && suffixes[0].Optional {
		q = m.inTry().term(base)
	} else {
		q = m.term(base)
	}
	for i, suffix := range suffixes {
		here := m
		if i < optional {
			here = m.optional()
		}
		if suffix.Optional && i > 0 && !suffixes[i-1].Optional {
			q.Term.SuffixList = append(q.Term.SuffixList, suffix) // it catches the errors of that one suffix
			q = pipe(q, callPrivate("as_null"))
		} else {
			q = here.suffix(q, suffix, texts[i])
		}
	}
	return q
}

// pathText returns a term as the user wrote it, without its last suffixes.
func pathText(whole *gojq.Term, without int) string {
	prefix := *whole
	prefix.SuffixList = prefix.SuffixList[:len(prefix.SuffixList)-without]
	return strings.ReplaceAll(prefix.String(), " .", ".") // gojq prints .line1 .city
}

// defaultsToEmpty recognises (.customer // {}), which says that the fields under it may be absent.
func defaultsToEmpty(base *gojq.Term) bool {
	q := withoutParens(&gojq.Query{Term: base})
	return q.Op == gojq.OpAlt && (q.Right.String() == "{}" || q.Right.String() == "[]")
}

// suffix returns q with one more suffix. With giveNull, the result is a term that ends in the suffix.
func (m marking) suffix(q *gojq.Query, suffix *gojq.Suffix, path string) *gojq.Query {
	index, before := suffix.Index, m.use()
	if m.onAbsent == giveNull {
		before = callPrivate("as_null")
	}
	if index == nil {
		return parens(pipe(q, before), suffix)
	}
	m.holes(index.Str)
	index.Start, index.End = m.through(index.Start, m.use()), m.through(index.End, m.use())
	if m.onAbsent == giveNull || index.IsSlice {
		return parens(pipe(q, before), suffix)
	}
	if name, ok := fieldName(index); ok {
		return pipe(q, m.read(literal(name), path))
	}
	key := index.Start
	if key == nil {
		key = term(gojq.Term{Type: gojq.TermTypeString, Str: index.Str})
	}
	const variable = "$%key"
	return parens(bind(key, variable, pipe(q, m.read(call(variable), path))))
}

// read is .[key], which stays a path wherever the field is there.
func (m marking) read(key *gojq.Query, path string) *gojq.Query {
	marker := callPrivate("missing", key, literal(path))
	switch {
	case m.onAbsent == stop:
		marker = pipe(marker, callPrivate("present"))
	case m.inKey:
		marker.Term.Func.Name = privatePrefix + "missing_or_null"
	}
	return binary(marker, gojq.OpAlt, term(gojq.Term{Type: gojq.TermTypeIndex, Index: &gojq.Index{Start: key}}))
}

// term rewrites a term that has no suffixes.
func (m marking) term(node gojq.Term) *gojq.Query {
	switch node.Type {
	case gojq.TermTypeFunc:
		return m.call(node.Func)
	case gojq.TermTypeQuery:
		node.Query = m.query(node.Query)
	case gojq.TermTypeArray:
		node.Array.Query = m.query(node.Array.Query)
	case gojq.TermTypeObject:
		for _, field := range node.Object.KeyVals {
			m.field(field)
		}
	case gojq.TermTypeUnary:
		node.Unary.Term = parens(m.through(&gojq.Query{Term: node.Unary.Term}, m.use())).Term
	case gojq.TermTypeString, gojq.TermTypeFormat:
		if m.holes(node.Str); node.Str == nil {
			return pipe(m.useAsText(), term(node))
		}
	case gojq.TermTypeIf:
		branch := node.If
		branch.Cond, branch.Then, branch.Else = m.condition(branch.Cond), m.query(branch.Then), m.query(branch.Else)
		for _, other := range branch.Elif {
			other.Cond, other.Then = m.condition(other.Cond), m.query(other.Then)
		}
	case gojq.TermTypeTry:
		node.Try.Body, node.Try.Catch = m.inTry().query(node.Try.Body), m.query(node.Try.Catch)
	case gojq.TermTypeReduce:
		loop := node.Reduce
		loop.Query, loop.Start, loop.Update = m.bound(loop.Query, loop.Patterns), m.query(loop.Start), m.loopUpdate(loop.Update)
	case gojq.TermTypeForeach:
		loop := node.Foreach
		loop.Query, loop.Start, loop.Update = m.bound(loop.Query, loop.Patterns), m.query(loop.Start), m.loopUpdate(loop.Update)
		loop.Extract = m.query(loop.Extract)
	case gojq.TermTypeLabel:
		node.Label.Body = m.query(node.Label.Body)
	}
	return term(node)
}

// loopUpdate rewrites the update of a reduce or foreach. In `.[$sku] + $item.quantity` the running total is absent at first,
// which is allowed, while $item.quantity must be there.
func (m marking) loopUpdate(update *gojq.Query) *gojq.Query {
	for q := range nodes[gojq.Query](update) {
		if q.Op == gojq.OpAdd && q.Left.Term != nil && q.Left.Term.Type == gojq.TermTypeIndex && q.Left.Term.Index.Start != nil {
			q.Left = term(gojq.Term{Type: gojq.TermTypeTry, Try: &gojq.Try{Body: q.Left, Catch: call("error")}})
		}
	}
	return m.query(update)
}

func (m marking) field(field *gojq.ObjectKeyVal) {
	if field.Val == nil && !strings.HasPrefix(field.Key, "$") && (field.Key != "" || field.KeyString.Queries == nil) { // {id}
		field.Val = valueOfField(field)
	}
	m.holes(field.KeyString)
	field.KeyQuery, field.Val = m.through(field.KeyQuery, m.use()), m.query(field.Val)
}

func (m marking) holes(text *gojq.String) {
	if text == nil {
		return
	}
	for i, part := range text.Queries {
		if part.Term.Str == nil {
			text.Queries[i] = parens(m.through(part, m.useAsText()))
		}
	}
}
