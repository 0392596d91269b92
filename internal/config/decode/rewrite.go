package decode

import (
	"reflect"
	"slices"
)

// This file is for code that changes the tree before it is decoded. Each function returns a copy.

// Fill decodes a part of the tree into what target points to, and reports whether that is valid.
func (d *Decoder) Fill(e Entry, target any) bool {
	return d.decode(e, reflect.ValueOf(target).Elem(), "")
}

// Text returns a single value with its variables expanded.
func (d *Decoder) Text(e Entry) (text string, ok bool) { return d.text(e) }

// Parse returns the mapping in a text that is part of the program, or nil after reporting why there is none.
func (d *Decoder) Parse(name, text string) *Node { return d.parseText(name, text) }

// Merge puts own on top of base, as a shop is put on its template.
func Merge(base, own *Node) *Node { return merge(base, own) }

// With returns a mapping in which e is set.
func (n *Node) With(e Entry) *Node { return n.with(e) }

// Has reports whether a mapping has any of the keys.
func (n *Node) Has(keys ...string) bool {
	return slices.ContainsFunc(n.Entries, func(e Entry) bool { return slices.Contains(keys, e.Key) })
}

// Without returns a mapping that lacks the keys.
func (n *Node) Without(keys ...string) *Node {
	changed := *n
	changed.Entries = slices.DeleteFunc(slices.Clone(n.Entries), func(e Entry) bool { return slices.Contains(keys, e.Key) })
	return &changed
}

// Under follows a path of keys. Where there is no such value, the Entry has an unreadable one.
func (n *Node) Under(path ...string) Entry {
	e := Entry{Position: n.Position, Value: n}
	for _, key := range path {
		var found bool
		if e, found = e.Value.Find(key); !found {
			return Entry{n.Position, key, &Node{}}
		}
	}
	return e
}

// Map replaces what lies under a path of keys, in which "*" stands for every value of a mapping or a list.
func (e Entry) Map(change func(Entry) *Node, path ...string) *Node {
	if len(path) == 0 {
		return change(e)
	}
	changed := *e.Value
	changed.Entries, changed.Items = slices.Clone(changed.Entries), slices.Clone(changed.Items)
	for i, child := range changed.Entries {
		if path[0] == "*" || path[0] == child.Key {
			changed.Entries[i].Value = child.Map(change, path[1:]...)
		}
	}
	for i, item := range changed.Items {
		if path[0] == "*" {
			changed.Items[i] = Entry{item.Position, e.Key, item}.Map(change, path[1:]...)
		}
	}
	return &changed
}

// MovedTo returns a value as if all of it had been written at one position.
func (n *Node) MovedTo(at Position) *Node {
	moved := Entry{Value: n}.Map(func(e Entry) *Node { return e.Value.MovedTo(at) }, "*")
	moved.Position = at
	for i := range moved.Entries {
		moved.Entries[i].Position = at
	}
	return moved
}

// Substitute replaces each ${NAME} that values has with that value as it was written, and moves the entry to it, so
// that a problem points there. An entry is left out if it uses a name whose value is nil.
func (n *Node) Substitute(values map[string]*Node) *Node {
	changed := *n
	changed.Entries, changed.Items = nil, nil
	for _, e := range n.Entries {
		if value := e.Value.Substitute(values); value != nil && value.Position != e.Value.Position {
			changed.Entries = append(changed.Entries, Entry{value.Position, e.Key, value})
		} else if value != nil {
			changed.Entries = append(changed.Entries, Entry{e.Position, e.Key, value})
		}
	}
	for _, item := range n.Items {
		if item = item.Substitute(values); item != nil {
			changed.Items = append(changed.Items, item)
		}
	}
	absent, unreadable := false, false
	changed.Text = reference.ReplaceAllStringFunc(n.Text, func(match string) string {
		value, known := values[reference.FindStringSubmatch(match)[1]]
		if absent = absent || known && value == nil; value == nil {
			return match
		}
		if changed.Position, unreadable = value.Position, unreadable || value.Shape == Unreadable; match == n.Text {
			changed.Quoted = value.Quoted
		}
		return value.Text
	})
	switch {
	case absent:
		return nil
	case unreadable:
		return &Node{Position: changed.Position}
	}
	return &changed
}

// Uses reports whether any value in n has ${name}.
func (n *Node) Uses(name string) (uses bool) {
	n.Each(func(n *Node) {
		for _, parts := range reference.FindAllStringSubmatch(n.Text, -1) {
			uses = uses || parts[1] == name
		}
	})
	return uses
}

// Names lists a mapping's keys as they were written.
func (n *Node) Names() (names []string) {
	for _, e := range n.Entries {
		names = append(names, e.Key)
	}
	return names
}
