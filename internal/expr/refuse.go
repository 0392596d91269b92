package expr

import (
	"regexp"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/motlan/motlan/internal/phrase"
)

// A Refusal is the error for an expression or a template that is well formed, but almost surely a mistake.
// Problem continues a sentence that begins with the expression.
type Refusal struct{ Problem, Hint phrase.Phrase }

func (r Refusal) Error() string { return "it " + r.Problem.String() + "; " + r.Hint.String() }

// refuse returns the first Refusal in a query.
func refuse(root *gojq.Query) (err error) {
	walk(root, func(node any) bool {
		if err != nil {
			return false
		}
		switch node := node.(type) {
		case *gojq.Term:
			err = refuseAmbiguous(node.Number)
		case *gojq.String:
			err = refuseBraces(literalText(node))
		case *gojq.Query:
			err = refuseOperator(node)
		}
		return true
	})
	return err
}

func refuseAmbiguous(number string) error {
	thousands, decimal, ambiguous := AmbiguousNumber(number)
	if !ambiguous {
		return nil
	}
	return Refusal{
		phrase.New("expr.ambiguous_number", "Number", number),
		phrase.New("expr.ambiguous_number_hint", "Thousands", thousands, "Decimal", decimal),
	}
}

func refuseOperator(q *gojq.Query) error {
	_, isArithmetic := operations[q.Op]
	switch {
	case (q.Op == gojq.OpAlt || q.Op == gojq.OpUpdateAlt) && isTerm(q.Right, gojq.TermTypeTrue):
		path := ".field"
		if plainPathOf(q.Left) != nil {
			path = q.Left.String()
		}
		return Refusal{phrase.New("expr.default_true"), phrase.New("expr.default_true_hint", "Path", path)}
	case addsOffset(q):
		return Refusal{phrase.New("expr.offset_by_hand"), phrase.New("expr.offset_by_hand_hint")}
	case isArithmetic && q.Op != gojq.OpAdd, isComparison(q.Op) && q.Op != gojq.OpEq && q.Op != gojq.OpNe:
		for _, operand := range []*gojq.Query{q.Left, q.Right} {
			if isTerm(operand, gojq.TermTypeString) {
				if err := refuseAmbiguous(bareTerm(operand).Str.Str); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// holePlaceholder stands for a hole in literal text.
const holePlaceholder = "\x00"

func literalText(s *gojq.String) string {
	texts := []string{s.Str}
	for _, part := range s.Queries {
		if part.Term.Str == nil {
			texts = append(texts, holePlaceholder)
		} else {
			texts = append(texts, part.Term.Str.Str)
		}
	}
	return strings.Join(texts, "")
}

var (
	bracesHole = regexp.MustCompile(`(?s)\{\{(.*?)\}\}`)
	// bracesPath is a field as n8n ($json.a.b, $json["a"]), Make (1.a.b) or another tool (a.b) writes it.
	bracesPath = regexp.MustCompile(`^(?:.*[$.]json|\d+|\$?)\.?((?:[A-Za-z_]\w*|\["\w+"\])(?:\.[A-Za-z_]\w*|\[\d+\]|\["\w+"\])*)$`)
)

// refuseBraces refuses another tool's {{ … }}, which would be sent as it was typed.
func refuseBraces(text string) error {
	hole := bracesHole.FindStringSubmatch(text)
	if hole == nil {
		return nil
	}
	path := ".name"
	if match := bracesPath.FindStringSubmatch(strings.TrimSpace(hole[1])); match != nil {
		path = "." + match[1]
	}
	return Refusal{
		phrase.New("expr.foreign_braces", "Braces", "{{ }}"),
		phrase.New("expr.foreign_braces_hint", "Path", path, "Open", "{{", "Escaped", `{\("{")`),
	}
}

// refuseInternals refuses gojq's undocumented functions, such as _multiply, which have no price.
func refuseInternals(root *gojq.Query) error {
	own := map[string]bool{}
	for definition := range nodes[gojq.FuncDef](root) {
		for _, name := range append([]string{definition.Name}, definition.Args...) {
			own[strings.TrimPrefix(name, "$")] = true
		}
	}
	for call := range nodes[gojq.Func](root) {
		if strings.HasPrefix(call.Name, "_") && !own[call.Name] {
			return phrase.New("expr.reserved_name", "Name", call.Name)
		}
	}
	return nil
}
