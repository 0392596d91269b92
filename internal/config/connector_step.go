package config

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
)

// requestKeys are an operation's alone. Its step's `with` is then all that the request takes from the record, so that
// is what tells an edit, and a change to the connector tells none.
var requestKeys = []string{"method", "path", "query", "headers", "body", "form", "raw", "before"}

// expandStep merges the operation that a step's `do` names into the step, and likewise into its corrections.
func (l *loader) expandStep(root *decode.Node, flow string, step *decode.Node) *decode.Node {
	expanded := step
	for _, key := range []string{"amend", "undo"} {
		if correction, written := step.Find(key); written && correction.Value.Has("do") {
			to, has := correction.Value.Find("to")
			if !has {
				to = step.Under("to")
			}
			correction.Value = l.expandCall(root, flow, to, correction.Value, true)
			expanded = expanded.With(correction)
		}
	}
	if !step.Has("do") {
		return expanded
	}
	return l.expandCall(root, flow, step.Under("to"), expanded, false)
}

func (l *loader) expandCall(root *decode.Node, flow string, to decode.Entry, own *decode.Node, corrects bool) *decode.Node {
	do := own.Under("do")
	c, name := l.connectorFor(root, flow, l.word(to), do.Position), l.word(do)
	if c == nil || name == "" {
		return own
	}
	o := c.Operations[name]
	if o == nil {
		l.Problems.Add(do.Position, decode.Say("connector.no_operation", "Type", c.Name, "Name", do.Value.Quote()), decode.Suggest(name, c.OperationNames()))
	}
	if o == nil || o.Call == nil {
		return own
	}
	for _, e := range own.Entries {
		if slices.Contains(requestKeys, e.Key) {
			l.Problems.Add(e.Position, decode.Say("connector.request_key", "Key", e.Key), decode.Say("connector.request_key_hint"))
		}
	}
	base, own := c.usedAt(do.Position, l.callOf(o)), own.Without(requestKeys...)
	switch {
	case corrects:
		base = base.Without(slices.DeleteFunc(base.Names(), func(key string) bool { return slices.Contains(CallKeys, key) })...)
	case own.Has("once"):
		base = base.Without("amend", "undo")
	}
	// A condition, or other inputs, go with the operation's correction. Any other call replaces it.
	for _, key := range []string{"amend", "undo"} {
		if correction := own.Under(key).Value; len(correction.Without("when", "with").Entries) > 0 {
			base = base.Without(key)
		} else if theirs, mine := base.Under(key, "when").Value, correction.Under("when"); theirs.Text != "" && mine.Value.Text != "" {
			both, e := *mine.Value, own.Under(key)
			both.Text = "(" + theirs.Text + "\n) and (" + both.Text + "\n)" // either may end in a comment
			mine.Value = &both
			e.Value = correction.With(mine)
			own = own.With(e)
		}
	}
	if own.Has("example") {
		base = base.Without("example")
	}
	merged := decode.Merge(base, own)
	for _, key := range []string{"amend", "undo"} {
		if correction, written := own.Find(key); written && !base.Has(key) {
			merged = merged.With(correction) // the same Node, by which its own operation is found
		}
	}
	l.operations[merged] = o
	return merged
}

// connectorFor finds the connector that a flow's `to` names. Shops share a flow's steps, so it must be the same in each.
func (l *loader) connectorFor(root *decode.Node, flow, to string, at decode.Position) *Connector {
	destinations := []*decode.Node{root.Under("channels", to).Value}
	for _, shop := range root.Under("shops").Value.Entries {
		uses := func(item *decode.Node) bool {
			return l.word(decode.Entry{Position: item.Position, Key: "flows", Value: item}) == flow
		}
		if slices.ContainsFunc(shop.Value.Under("flows").Value.Items, uses) {
			destinations = append(destinations, shop.Value.Under("destinations", to).Value)
		}
	}
	var types []string
	for _, destination := range destinations {
		if kind := strings.ToLower(l.word(destination.Under("type"))); slices.Contains(l.types(), kind) && !slices.Contains(types, kind) {
			types = append(types, kind)
		}
	}
	switch {
	case len(types) == 0: // the flow is not used, or its `to` is reported
	case len(types) > 1:
		l.Problems.Add(at, decode.Say("connector.two_types", "To", decode.Quote(to), "Types", strings.Join(types, ", ")), decode.Say("connector.two_types_hint"))
	case l.connector(types[0]) == nil:
		l.Problems.Add(at, decode.Say("connector.not_one", "To", decode.Quote(to), "Type", types[0]), decode.Say("connector.not_one_hint"))
	default:
		return l.connector(types[0])
	}
	return nil
}
