package decode

import "slices"

// A Document is a config as its files say it, with includes, templates and variables resolved.
type Document struct {
	root *Node
	// expanded has the text of each scalar that holds a variable.
	expanded map[*Node]string
}

// The kinds of Change.
const (
	Added     = "added"
	Removed   = "removed"
	Changed   = "changed"
	Reordered = "reordered"
)

// A Change is one difference between two Documents. It has no value, since any may be a secret.
type Change struct {
	Kind string
	// Path has the keys that lead to it. An item of a list, such as a step, goes by its `name`.
	Path []string
}

// Changes lists what differs, in the order of the later Document. Comments, quotes and the order of keys do not count.
func Changes(before, after Document) []Change {
	c := comparison{before: before, after: after}
	c.compare(nil, before.root, after.root)
	return c.changes
}

type comparison struct {
	before, after Document
	changes       []Change
}

func (c *comparison) add(kind string, path []string) {
	c.changes = append(c.changes, Change{kind, path})
}

func (c *comparison) compare(path []string, old, now *Node) {
	oldEntries, oldKeyed := old.keyed()
	entries, keyed := now.keyed()
	if !oldKeyed || !keyed || old.Shape != now.Shape {
		if !c.equal(old, now) {
			c.add(Changed, path)
		}
		return
	}
	was, is := byKey(oldEntries), byKey(entries)
	var oldOrder, order []string
	for _, e := range oldEntries {
		if is[e.Key] == nil {
			c.add(Removed, append(slices.Clip(path), e.Key))
		} else {
			oldOrder = append(oldOrder, e.Key)
		}
	}
	for _, e := range entries {
		if inner := append(slices.Clip(path), e.Key); was[e.Key] == nil {
			c.add(Added, inner)
		} else {
			order = append(order, e.Key)
			c.compare(inner, was[e.Key], e.Value)
		}
	}
	if now.Shape == List && !slices.Equal(oldOrder, order) {
		c.add(Reordered, path)
	}
}

func (c *comparison) equal(old, now *Node) bool {
	was := byKey(old.Entries)
	return old.Shape == now.Shape && c.before.textOf(old) == c.after.textOf(now) &&
		slices.EqualFunc(old.Items, now.Items, c.equal) && len(old.Entries) == len(now.Entries) &&
		!slices.ContainsFunc(now.Entries, func(e Entry) bool { return was[e.Key] == nil || !c.equal(was[e.Key], e.Value) })
}

func (d Document) textOf(n *Node) string {
	if text, ok := d.expanded[n]; ok {
		return text
	}
	return n.Text
}

// keyed returns the entries of a mapping, or the items of a list if each has a name of its own.
func (n *Node) keyed() (entries []Entry, ok bool) {
	for _, item := range n.Items {
		name, named := item.Find("name")
		if !named {
			return nil, false
		}
		entries = append(entries, Entry{Key: name.Value.Text, Value: item})
	}
	if n.Shape == List {
		return entries, len(entries) > 0 && len(byKey(entries)) == len(entries)
	}
	return n.Entries, n.Shape == Mapping
}

func byKey(entries []Entry) map[string]*Node {
	values := make(map[string]*Node, len(entries))
	for _, e := range entries {
		values[e.Key] = e.Value
	}
	return values
}
