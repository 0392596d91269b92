package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// gojq's operators and functions cannot be overridden, so a query is rewritten before it is compiled.

// Each of these is jq that takes the place of a builtin. `@f` stands for one of privateFunctions and `$e` for the
// evaluation. A definition can call itself, so one that needs the builtin first defines it as `@jq`.
var (
	dateRedefinitions = map[string]string{
		"now":             `def now: @now($e);`,
		"fromdate":        `def fromdate: @fromdate($e);`,
		"fromdateiso8601": `def fromdateiso8601: @fromdate($e);`,
		"todate":          `def todate: @time | todateiso8601;`,
		"todateiso8601":   `def @jq: todate; def todateiso8601: @time | @jq;`,
		"gmtime":          `def @jq: gmtime; def gmtime: @time | . as $t | @jq | @note_instant($e; $t; "utc");`,
		"mktime":          `def @jq: mktime; def mktime: @time | @jq;`,
		"strftime": `def @jq(f): strftime(f);
			def strftime($f): if @is_local($e) then @instant($e) | @format_local($e; @pay_layout($e; $f)) // @jq($f) else @time | @jq($f) end;`,
		"strptime": `def @jq(f): strptime(f);
			def strptime($f): @date($f) | @jq($f) | if $f | @names_zone then @note_instant($e; mktime; "utc") end;`,
		"localtime": `def localtime: @time | . as $t | @local_seconds($e) | gmtime | @note_instant($e; $t; "local");`,
		"strflocaltime": `def strflocaltime($f): @time | if type == "array" then @instant($e) // (mktime | @local_epoch($e)) end
			| @format_local($e; @pay_layout($e; $f)) // strftime($f);`,
	}
	numberRedefinitions = map[string]string{
		"tonumber": `def @jq: tonumber; def tonumber: @number($e) | @jq;`,
		"add":      `def @jq: add; def add: ([.[]?] | @pay_summed($e; .) | @sum($e)) // @jq; def add(f): [f] | add;`,
		"abs":      `def @jq: abs; def abs: @number($e) | @jq;`,
		"fabs":     `def fabs: @number($e) | . * 1 | if . < 0 then -. end;`,
		"pow":      `def pow(x; y): @pow($e; x; y);`,

		"floor":     rounding("floor"),
		"ceil":      rounding("ceil"),
		"trunc":     rounding("trunc"),
		"round":     rounding("round"),
		"rint":      rounding("rint"),
		"nearbyint": rounding("nearbyint"),

		"sort":      `def sort: _sort_by(@keys($e; "order"));`,
		"min":       `def min: _min_by(@keys($e; "order"));`,
		"max":       `def max: _max_by(@keys($e; "order"));`,
		"unique":    `def unique: _unique_by(@keys($e; "group"));`,
		"sort_by":   `def sort_by(f): _sort_by(map([f]) | @keys($e; "order"));`,
		"min_by":    `def min_by(f): _min_by(map([f]) | @keys($e; "order"));`,
		"max_by":    `def max_by(f): _max_by(map([f]) | @keys($e; "order"));`,
		"group_by":  `def group_by(f): _group_by(map([f]) | @keys($e; "group"));`,
		"unique_by": `def unique_by(f): _unique_by(map([f]) | @keys($e; "group"));`,

		"IN":      `def IN(s): any(s == .; .); def IN(source; s): any(source == s; .);`,
		"index":   searching("index"),
		"rindex":  searching("rindex"),
		"indices": searching("indices"),
	}
)

func rounding(name string) string {
	return strings.ReplaceAll(`def @jq: NAME; def NAME: @number($e) | @round($e; "NAME") // @jq;`, "NAME", name)
}

func searching(name string) string {
	return strings.ReplaceAll(`def @jq(x): NAME(x); def NAME($x): if type == "array" then map(if . == $x then $x end) end | @jq($x);`, "NAME", name)
}

// redefine puts in front of q the redefinitions of the builtins that it calls.
func redefine(q *gojq.Query, redefinitions map[string]string) {
	used := map[string]string{}
	for call := range nodes[gojq.Func](q) {
		if source, redefined := redefinitions[call.Name]; redefined {
			used[call.Name] = source
		}
	}
	define(q, slices.Sorted(maps.Values(used)))
}

// define puts definitions in front of q's own.
func define(q *gojq.Query, definitions []string) {
	source := strings.Join(definitions, " ") + " ."
	source = strings.NewReplacer("@", privatePrefix, "$e", evaluationVariable).Replace(source)
	q.FuncDefs = append(mustParse(source).FuncDefs, q.FuncDefs...)
}

func mustParse(source string) *gojq.Query {
	q, err := gojq.Parse(source)
	if err != nil {
		panic(err)
	}
	return q
}

var updates = map[gojq.Operator]gojq.Operator{
	gojq.OpUpdateAdd: gojq.OpAdd, gojq.OpUpdateSub: gojq.OpSub, gojq.OpUpdateMul: gojq.OpMul,
	gojq.OpUpdateDiv: gojq.OpDiv, gojq.OpUpdateMod: gojq.OpMod, gojq.OpUpdateAlt: gojq.OpAlt,
}

// expandUpdates turns `a += b` and the like into `b as $b | a |= . + $b`, which is what they mean, so that later
// rewriting has only the plain operators to handle.
func expandUpdates(root *gojq.Query) {
	const variable = "$%operand"
	for q := range nodes[gojq.Query](root) {
		op, isUpdate := updates[q.Op]
		if !isUpdate {
			continue
		}
		operand := call(variable)
		if op == gojq.OpAdd && isText(q.Right) {
			operand = pipe(operand, call("tostring")) // still written as text
		}
		replace(q, bind(q.Right, variable, binary(q.Left, gojq.OpModify, binary(identity(), op, operand))))
	}
}

// useDecimals makes arithmetic and comparisons decimal, and lets them read text that holds a number.
func useDecimals(root *gojq.Query) {
	redefine(root, numberRedefinitions)
	walk(root, func(node any) bool {
		switch node := node.(type) {
		case *gojq.Query:
			rewriteOperator(node)
		case *gojq.Unary:
			if node.Term.Type != gojq.TermTypeNumber {
				node.Term = parens(pipe(&gojq.Query{Term: node.Term}, callPrivate("number", call(evaluationVariable)))).Term
			}
		case *gojq.Term:
			if node.Type == gojq.TermTypeNumber && len(node.Number) > floatDigits && strings.ContainsAny(node.Number, ".eE") {
				if d, ok := parseDecimal(node.Number); ok { // gojq would make a float of it
					node.Type, node.Func = gojq.TermTypeFunc, callPrivate("exact", literal(Encode(d.value()))).Term.Func
				}
			}
		}
		return true
	})
}

func rewriteOperator(q *gojq.Query) {
	_, isArithmetic := operations[q.Op]
	switch {
	case q.Op == gojq.OpAdd && isText(q):
		replace(q, callPrivate("concatenate", call(evaluationVariable), q.Left, q.Right))
	case isArithmetic || isComparison(q.Op):
		replace(q, callPrivate(q.Op.String(), call(evaluationVariable), q.Left, q.Right))
	}
}
