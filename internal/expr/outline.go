package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// Texts lists the pieces of literal text in the expression, other than the names of fields.
func (e *Expr) Texts() (texts []string) {
	walk(e.query, func(node any) bool {
		if text, ok := node.(*gojq.String); ok && text.Str != "" {
			texts = append(texts, text.Str)
		}
		_, isIndex := node.(*gojq.Index)
		return !isIndex
	})
	return texts
}

// Outline returns the template's text with each hole as describe gives it.
func (t *Template) Outline(describe func(hole *Expr) string) string {
	var outline strings.Builder
	outline.WriteString(t.texts[0])
	for i, hole := range t.holes {
		outline.WriteString(describe(hole) + t.texts[i+1])
	}
	return outline.String()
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
