package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/phrase"
)

// Body is one expression, or a mapping or list with one at each leaf. Exactly one field is set.
type Body struct {
	Leaf   *Expr
	Fields map[string]*Body
	Items  []*Body
}

// Eval builds the value that the body describes, to be sent. A field or item that gives no value is left out.
func (b *Body) Eval(input any, scope Scope) (any, error) {
	value, given, err := b.eval(input, scope)
	if err == nil && !given {
		return nil, phrase.New("expr.no_body", "Source", b.Leaf)
	}
	return value, err
}

func (b *Body) eval(input any, scope Scope) (value any, given bool, err error) {
	switch {
	case b.Leaf != nil:
		values, err := b.Leaf.AllToSend(input, scope)
		value, err := b.Leaf.only(values, err)
		return value, len(values) > 0, err
	case b.Fields != nil:
		value, err = b.object(input, scope)
	default:
		value, err = b.list(input, scope)
	}
	return value, true, err
}

func (b *Body) object(input any, scope Scope) (any, error) {
	object := make(map[string]any, len(b.Fields))
	for _, name := range slices.Sorted(maps.Keys(b.Fields)) { // so that the same fault is always reported
		value, given, err := b.Fields[name].eval(input, scope)
		if err != nil {
			return nil, err
		}
		if given {
			object[name] = value
		}
	}
	return object, nil
}

func (b *Body) list(input any, scope Scope) (any, error) {
	list := make([]any, 0, len(b.Items))
	for _, item := range b.Items {
		value, given, err := item.eval(input, scope)
		if err != nil {
			return nil, err
		}
		if given {
			list = append(list, value)
		}
	}
	return list, nil
}

// LeafExprs returns the body's expressions, in the order of their names. A nil body has none.
func (b *Body) LeafExprs() (leaves []*Expr) {
	switch {
	case b == nil:
		return nil
	case b.Leaf != nil:
		return []*Expr{b.Leaf}
	}
	for _, name := range slices.Sorted(maps.Keys(b.Fields)) {
		leaves = append(leaves, b.Fields[name].LeafExprs()...)
	}
	for _, item := range b.Items {
		leaves = append(leaves, item.LeafExprs()...)
	}
	return leaves
}

// Outline returns the body's structure as text, with each leaf as describe gives it. A nil Body has none.
func (b *Body) Outline(describe func(leaf *Expr) string) string {
	if b == nil {
		return ""
	}
	if b.Leaf != nil {
		return describe(b.Leaf)
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(b.Fields)) {
		parts = append(parts, name+":"+b.Fields[name].Outline(describe))
	}
	for _, item := range b.Items {
		parts = append(parts, item.Outline(describe))
	}
	return "(" + strings.Join(parts, ",") + ")"
}
