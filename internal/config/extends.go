package config

// inheritance works out `extends` for one reading.
type inheritance struct {
	*loader
	templates map[string]entry
	resolved  map[string]*node // nil while a template's own `extends` is being followed
	values    int
}

// withTemplates returns root with each shop merged over the template it extends.
func (l *loader) withTemplates(root *node) *node {
	in := &inheritance{loader: l, templates: map[string]entry{}, resolved: map[string]*node{}}
	templates, _ := root.find("templates")
	for _, template := range templates.value.entries {
		in.templates[template.key] = template
	}
	shops, _ := root.find("shops")
	merged := &node{shape: mapping}
	for _, shop := range shops.value.entries {
		merged.entries = append(merged.entries, entry{shop.position, shop.key, in.extend(shop.value)})
	}
	for name, template := range in.templates {
		if _, used := in.resolved[name]; !used {
			l.config.Warnings.add(template.position, "no shop extends the template "+quote(name)+", so it was not checked",
				"add `extends: "+name+"` to a shop, or remove it")
		}
	}
	return root.with(entry{shops.position, shops.key, merged}).with(entry{templates.position, templates.key, &node{}})
}

// extend returns an unreadable node when part of a shop is unknown: its missing keys would be false alarms.
func (in *inheritance) extend(own *node) *node {
	e, extends := own.find("extends")
	if !extends {
		return own
	}
	base := in.template(e)
	if base.shape != mapping || in.values > maxValues {
		return &node{}
	}
	if in.values += base.size + own.size; in.values > maxValues {
		in.problems.add(e.position, "the templates expand to more than a million values", "")
		return &node{}
	}
	return merge(base, own)
}

func (in *inheritance) template(extends entry) *node {
	name, ok := in.text(extends)
	template, defined := in.templates[name]
	resolved, seen := in.resolved[name]
	switch {
	case !ok || !defined && in.partial:
	case !defined:
		in.problems.add(extends.position, "there is no template "+extends.value.quote(),
			suggest(name, sortedKeys(in.templates)))
	case seen && resolved == nil:
		in.problems.add(extends.position, "the template "+quote(name)+" ends up extending itself", "remove this `extends`")
	case seen:
		return resolved
	case in.expect(template, mapping, mappingHint):
		if returning, has := template.value.find("returning"); has {
			in.problems.add(returning.position, in.say("guard.returning_template"), in.say("guard.returning_template_hint"))
		}
		in.resolved[name] = nil
		in.resolved[name] = in.extend(template.value)
		return in.resolved[name]
	}
	return &node{}
}

// merge lays own over base. Mappings merge key by key, null takes a key away, and anything else replaces.
func merge(base, own *node) *node {
	if base.shape != mapping || own.shape != mapping && own.shape != blank {
		return own
	}
	merged := &node{position: own.position, shape: mapping, size: base.size + own.size}
	inherited := make(map[string]*node, len(base.entries))
	for _, e := range base.entries {
		inherited[e.key] = e.value
	}
	for _, e := range own.entries {
		under, overrides := inherited[e.key]
		delete(inherited, e.key)
		if overrides && e.value.shape == scalar && e.value.isNull() {
			continue
		}
		if overrides {
			e.value = merge(under, e.value)
		}
		merged.entries = append(merged.entries, e)
	}
	for _, e := range base.entries {
		if inherited[e.key] != nil {
			merged.entries = append(merged.entries, e)
		}
	}
	return merged
}
