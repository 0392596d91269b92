package expr

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/itchyny/gojq"
)

// payFirst rewrites a query so that each operation whose cost depends on its values pays the meter before it runs.
// It is the last rewriting, so that what the others add is paid for too.
func payFirst(q *gojq.Query) {
	redefine(q, unfoldedBuiltins)
	called := map[string]bool{}
	var queries []*gojq.Query
	var terms []*gojq.Term
	walk(q, func(node any) bool {
		switch node := node.(type) {
		case *gojq.Query:
			queries = append(queries, node)
		case *gojq.Term:
			terms = append(terms, node)
			called[impliedCall(node)] = true
		case *gojq.Func:
			called[signature(node.Name, len(node.Args))] = true
		case *gojq.String:
			called["tostring/0"] = called["tostring/0"] || node.Queries != nil
		}
		return true
	})
	for text := range nodes[gojq.String](q) {
		payForHoles(text)
	}
	for field := range nodes[gojq.ObjectKeyVal](q) {
		field.KeyQuery = paying("letters", field.KeyQuery)
	}
	for field := range nodes[gojq.PatternObject](q) {
		field.KeyQuery = paying("whole", field.KeyQuery)
	}
	for _, t := range terms {
		payForSuffixes(t)
	}
	for _, q := range queries {
		called[payForOperator(q)] = true
	}
	var definitions []string
	for _, name := range slices.Sorted(maps.Keys(called)) {
		if called[name] {
			definitions = append(definitions, payingDefinitions()[name])
		}
	}
	define(q, definitions)
}

// unfoldedBuiltins are those that gojq writes in jq with a cost that their input does not show.
var unfoldedBuiltins = map[string]string{
	"add": `def add(f): [f] | add;`,
	"JOIN": `def JOIN($table; rows; key): rows | [., $table[key]];
		def JOIN($table; rows; key; f): JOIN($table; rows; key) | f;
		def JOIN($table; key): [JOIN($table; .[]; key)];`,
	"INDEX": `def INDEX(rows; key): [{}, (rows | {(key | tostring): .})] | add;
		def INDEX(key): INDEX(.[]; key);`,
}

// places is f, for a filter that names the places at which the assignment $a writes.
const places = `(path(f) as $path | @write($e; $a; $path) | getpath($path))`

// payingDefinitions has, by signature, jq that takes the place of a builtin and pays before it calls it.
var payingDefinitions = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	builtins, _ := plainJQ("builtins")().Run(nil).Next()
	for _, name := range builtins.([]any) {
		all[Text(name)] = payingDefinition(Text(name), strings.Fields("whole whole whole whole whole"))
	}
	for signatures, listed := range priceList {
		for name := range strings.FieldsSeq(signatures) {
			all[name] = payingDefinition(name, strings.Fields(listed))
		}
	}
	for name := range strings.FieldsSeq("match test capture scan splits split sub gsub") {
		maps.Copy(all, searchingDefinitions(name))
	}
	maps.Copy(all, map[string]string{
		"path/1": `def @jq(f): path(f); def path(f): @jq(f) | @pay_top($e; .);`,
		"del/1":  `def @jq(f): del(f); def del(f): @own($e) | @assignment as $a | @jq(` + places + `);`,
		"pick/1": `def @jq(f): pick(f); def pick(f): @assignment as $a | @jq(` + places + `);`,
		"=":      `def @assign(f; value): value as $value | @assignment as $a | ` + places + ` = $value;`,
		// gojq deletes after the last path, so one more, to the whole result, copies that in time.
		"|=": `def @modify(f; update): @assignment as $a | (` + places + `, select(@ends_deleting($e; $a)))
			|= if @has_ended($e; $a) then @own($e) else update, (@delete($e; $a) | empty) end;`,
		"delpaths/1":   `def @jq(f): delpaths(f); def delpaths(f): @own($e) | @jq(@pay_whole($e; f));`,
		"map_values/1": `def @jq(f): map_values(f); def map_values(f): @pay_whole($e; .) | @jq(f | @own($e));`,
		"walk/1":       `def @jq(f): walk(f); def walk(f): @pay_whole($e; .) | @jq(f | @own($e));`,
	})
	return all
})

func payingDefinition(signature string, listed []string) string {
	if len(listed) == 0 {
		return ""
	}
	name, arity, _ := strings.Cut(signature, "/")
	paid := func(position int, value string) string {
		if position >= len(listed) || listed[position] == "-" {
			return value
		}
		return "@pay_" + listed[position] + "($e; " + value + ")"
	}
	var parameters, arguments []string
	for i, n := 0, int(arity[0]-'0'); i < n; i++ {
		parameter := "f" + strconv.Itoa(i)
		parameters, arguments = append(parameters, parameter), append(arguments, paid(i+1, parameter))
	}
	return wrapping(name, parameters, paid(0, ".")+" | @jq"+inBrackets(arguments))
}

// searchingDefinitions are those of a builtin that takes a pattern, with and without flags.
func searchingDefinitions(name string) map[string]string {
	parameters, arguments := []string{"$pattern"}, []string{"$pattern"}
	if name == "sub" || name == "gsub" {
		parameters, arguments = append(parameters, "text"), append(arguments, "@pay_times($e; $matches; text)")
	}
	all := strconv.FormatBool(slices.Contains([]string{"scan", "splits", "split", "gsub"}, name))
	definitions := map[string]string{}
	for _, flags := range []string{"null", "$flags"} {
		if flags != "null" {
			parameters, arguments = append(parameters, flags), append(arguments, flags)
		}
		definitions[signature(name, len(parameters))] = wrapping(name, parameters,
			"@search($e; $pattern; "+flags+"; "+all+") as $matches | @jq"+inBrackets(arguments))
	}
	delete(definitions, "split/1") // its argument is plain text
	return definitions
}

// wrapping defines a builtin anew, with a body that calls the builtin itself as @jq.
func wrapping(name string, parameters []string, body string) string {
	list := inBrackets(parameters)
	filters := strings.ReplaceAll(list, "$", "")
	return "def @jq" + filters + ": " + name + filters + "; def " + name + list + ": " + body + ";"
}

func inBrackets(arguments []string) string {
	if len(arguments) == 0 {
		return ""
	}
	return "(" + strings.Join(arguments, "; ") + ")"
}

// impliedCall returns the signature of the builtin that gojq calls for `..` or a format.
func impliedCall(t *gojq.Term) string {
	switch {
	case t.Type == gojq.TermTypeRecurse:
		return "recurse/0"
	case t.Type != gojq.TermTypeFormat:
		return ""
	case t.Format == "@text":
		return "tostring/0"
	case t.Format == "@json":
		return "tojson/0"
	}
	return "_to" + t.Format[1:] + "/0"
}

// paying is q, with a price paid for each of its values. A nil q stays nil.
func paying(price string, q *gojq.Query) *gojq.Query {
	if q == nil {
		return nil
	}
	return callPrivate("pay_"+price, call(evaluationVariable), q)
}

// payForHoles takes each hole to be as large as the largest, since all are evaluated before any is joined.
func payForHoles(text *gojq.String) {
	holes := term(gojq.Term{Type: gojq.TermTypeNumber, Number: strconv.Itoa((len(text.Queries) + 1) / 2)})
	for i, part := range text.Queries {
		if part.Term.Str == nil {
			text.Queries[i] = parens(callPrivate("pay_times", call(evaluationVariable), holes, part))
		}
	}
}

// payForSuffixes pays for .[], which copies its list, and for each index but a field's name.
func payForSuffixes(t *gojq.Term) {
	costs := func(s *gojq.Suffix) bool {
		_, named := fieldName(s.Index)
		return !s.Optional && !named
	}
	done, suffixes := splitPath(t)
	if !slices.ContainsFunc(suffixes, costs) {
		return
	}
	for i := 0; i < len(suffixes); i++ {
		switch suffix, before := suffixes[i], term(done); {
		case !costs(suffix):
			done.SuffixList = append(done.SuffixList, suffix)
		case suffix.Iter:
			done = *parens(pipe(before, paying("top", identity())), suffix).Term
		case suffix.Index.IsSlice:
			done = *parens(pipe(before, paying("letters", identity())), suffix).Term
		case i+1 < len(suffixes) && suffixes[i+1].Optional: // gojq applies such an index, and its ?, to each value before it
			i++
			done = *parens(pipe(before, parens(indexing(identity(), suffix.Index), suffixes[i]))).Term
		default:
			done = *parens(indexing(before, suffix.Index)).Term
		}
	}
	*t = done
}

func indexing(container *gojq.Query, index *gojq.Index) *gojq.Query {
	const variable = "$%index"
	key := index.Start
	if key == nil {
		key = term(gojq.Term{Type: gojq.TermTypeString, Str: index.Str})
	}
	lookUp := term(gojq.Term{Type: gojq.TermTypeIndex, Index: &gojq.Index{Start: paying("index", call(variable))}})
	return bind(key, variable, pipe(container, lookUp))
}

// payForOperator returns the name of the definition that the operator now needs, if any.
func payForOperator(q *gojq.Query) string {
	_, isArithmetic := operations[q.Op]
	switch op := q.Op; {
	case op == gojq.OpAssign:
		replace(q, callPrivate("assign", q.Left, q.Right))
		return op.String()
	case op == gojq.OpModify:
		replace(q, callPrivate("modify", q.Left, q.Right))
		return op.String()
	case isArithmetic, isComparison(op) && !isScalar(q.Right):
		replace(q, callPrivate("jq"+op.String(), call(evaluationVariable), q.Left, q.Right))
	}
	return ""
}

// payingFunctions are those that payFirst's queries call.
func payingFunctions() []gojq.CompilerOption {
	onAssignment := func(name string, arity int, do func(e *evaluation, a *assignment, value any, args []any) any) gojq.CompilerOption {
		return method(name, arity+1, func(e *evaluation, value any, args []any) any {
			return do(e, args[0].(*assignment), value, args[1:])
		})
	}
	options := []gojq.CompilerOption{
		unary("assignment", func(input any) any { return &assignment{input: input} }),
		onAssignment("write", 1, func(e *evaluation, a *assignment, value any, args []any) any {
			a.write(&e.meter, args[0].([]any))
			return value
		}),
		onAssignment("delete", 0, func(_ *evaluation, a *assignment, value any, _ []any) any {
			a.deletes = true
			return value
		}),
		onAssignment("ends_deleting", 0, func(_ *evaluation, a *assignment, _ any, _ []any) any {
			a.ended = true
			return a.deletes
		}),
		onAssignment("has_ended", 0, func(_ *evaluation, a *assignment, _ any, _ []any) any { return a.ended }),
		method("own", 0, func(e *evaluation, value any, _ []any) any { return e.own(value) }),
		method("search", 3, func(e *evaluation, input any, args []any) any {
			return e.patterns.search(&e.meter, input, args[0], args[1], args[2] == true)
		}),
		method("pay_times", 2, func(e *evaluation, _ any, args []any) any {
			e.meter.build(product(magnitude(args[0]), e.meter.read(args[1])))
			return args[1]
		}),
	}
	for name, charge := range prices {
		options = append(options, method("pay_"+name, 1, func(e *evaluation, input any, args []any) any {
			charge(&e.meter, input, args[0])
			return args[0]
		}))
	}
	for op := gojq.OpAdd; op <= gojq.OpLe; op++ {
		own := operation{plainJQ: plainJQ(".[0] " + op.String() + " .[1]")}
		options = append(options, operator("jq"+op.String(), op, func(e *evaluation, left, right any) any {
			if op == gojq.OpMul {
				e.meter.repeat(left, right)
			}
			if e.meter.failure != nil {
				return e.meter.failure
			}
			return own.asInJQ(left, right)
		}))
	}
	return options
}

// operator is a function of two values that pays as op does.
func operator(name string, op gojq.Operator, apply func(e *evaluation, left, right any) any) gojq.CompilerOption {
	return method(name, 2, func(e *evaluation, _ any, args []any) any {
		if e.meter.operate(op, args[0], args[1]); e.meter.failure != nil {
			return e.meter.failure
		}
		return apply(e, args[0], args[1])
	})
}
