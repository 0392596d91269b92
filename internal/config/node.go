package config

import (
	"fmt"
	"slices"
	"strings"
)

type shape int

const (
	unreadable shape = iota // already reported
	blank                   // a key with nothing after it
	scalar
	mapping
	list
)

// node is a YAML value with its aliases resolved. Nodes are shared, so none is changed once built.
type node struct {
	position
	shape   shape
	text    string // a scalar, as written: 0123 and 1.10 keep every digit
	quoted  bool
	entries []entry
	items   []*node
	size    int // the values in it, counting each use of an alias
}

// entry is a key and its value, at the position of the key.
type entry struct {
	position
	key   string
	value *node
}

func (n *node) isNull() bool {
	return n.shape == blank ||
		n.shape == scalar && !n.quoted && slices.Contains([]string{"null", "Null", "NULL", "~"}, n.text)
}

func (n *node) find(key string) (entry, bool) {
	if i := slices.IndexFunc(n.entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return n.entries[i], true
	}
	return entry{}, false
}

// with returns a copy of a mapping in which e is set.
func (n *node) with(e entry) *node {
	changed := *n
	changed.entries = append(slices.DeleteFunc(slices.Clone(n.entries), func(old entry) bool { return old.key == e.key }), e)
	return &changed
}

func (n *node) quote() string { return quote(n.text) }

func quote(text string) string { return fmt.Sprintf("`%.80s`", firstLine(text)) }

func (n *node) describe() string {
	switch {
	case n.isNull():
		return "empty"
	case n.shape == mapping:
		return "a mapping"
	case n.shape == list:
		return "a list"
	}
	return "a single value"
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
