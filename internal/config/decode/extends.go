package decode

import (
	"maps"
	"slices"
)

// inheritance resolves `extends` for one config.
type inheritance struct {
	*Decoder
	templates map[string]Entry
	resolved  map[string]*Node // nil while a template's own `extends` is being followed
	values    int
}

// withTemplates returns root with each shop merged over the template it extends.
func (d *Decoder) withTemplates(root *Node) *Node {
	in := &inheritance{Decoder: d, templates: map[string]Entry{}, resolved: map[string]*Node{}}
	templates, _ := root.Find("templates")
	for _, template := range templates.Value.Entries {
		in.templates[template.Key] = template
	}
	shops, _ := root.Find("shops")
	merged := &Node{Shape: Mapping}
	for _, shop := range shops.Value.Entries {
		merged.Entries = append(merged.Entries, Entry{shop.Position, shop.Key, in.extend(shop.Value)})
	}
	for name, template := range in.templates {
		if _, used := in.resolved[name]; !used {
			d.Warnings.Add(template.Position, "no shop extends the template "+Quote(name)+", so it was not checked",
				"add `extends: "+name+"` to a shop, or remove it")
		}
	}
	return root.with(Entry{shops.Position, shops.Key, merged}).with(Entry{templates.Position, templates.Key, &Node{}})
}

// extend returns an unreadable node when part of a shop is unknown: its missing keys must not be reported.
func (in *inheritance) extend(own *Node) *Node {
	e, extends := own.Find("extends")
	if !extends {
		return own
	}
	base := in.template(e)
	if base.Shape != Mapping || in.values > maxValues {
		return &Node{}
	}
	if in.values += base.size + own.size; in.values > maxValues {
		in.Problems.Add(e.Position, "the templates expand to more than a million values", "")
		return &Node{}
	}
	return merge(base, own)
}

func (in *inheritance) template(extends Entry) *Node {
	name, ok := in.text(extends)
	template, defined := in.templates[name]
	resolved, seen := in.resolved[name]
	switch {
	case !ok || !defined && in.Partial:
	case !defined:
		in.Problems.Add(extends.Position, "there is no template "+extends.Value.Quote(),
			Suggest(name, slices.Sorted(maps.Keys(in.templates))))
	case seen && resolved == nil:
		in.Problems.Add(extends.Position, "the template "+Quote(name)+" ends up extending itself", "remove this `extends`")
	case seen:
		return resolved
	case in.expect(template, Mapping, mappingHint):
		if returning, has := template.Value.Find("returning"); has {
			in.Problems.Add(returning.Position, Say("guard.returning_template"), Say("guard.returning_template_hint"))
		}
		in.resolved[name] = nil
		in.resolved[name] = in.extend(template.Value)
		return in.resolved[name]
	}
	return &Node{}
}

// merge puts own on top of base. Mappings merge key by key, null takes a key away, and anything else replaces.
func merge(base, own *Node) *Node {
	if base.Shape != Mapping || own.Shape != Mapping && own.Shape != Blank {
		return own
	}
	merged := &Node{Position: own.Position, Shape: Mapping, size: base.size + own.size}
	inherited := make(map[string]*Node, len(base.Entries))
	for _, e := range base.Entries {
		inherited[e.Key] = e.Value
	}
	for _, e := range own.Entries {
		under, overrides := inherited[e.Key]
		delete(inherited, e.Key)
		if overrides && e.Value.Shape == Scalar && e.Value.isNull() {
			continue
		}
		if overrides {
			e.Value = merge(under, e.Value)
		}
		merged.Entries = append(merged.Entries, e)
	}
	for _, e := range base.Entries {
		if inherited[e.Key] != nil {
			merged.Entries = append(merged.Entries, e)
		}
	}
	return merged
}
