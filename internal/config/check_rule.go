package config

import (
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// byValue has the tag that compares a number's value, for each that could also mean a length.
var byValue = map[string]string{"min": "gte", "max": "lte"}

// checkTags refuses the tags of a rule's `is` that could be read in two ways.
func (l *loader) checkTags(is **expr.Tags) {
	if *is == nil || !l.Valid(is) {
		return
	}
	var unclear, values, lengths []string
	for _, tag := range (*is).List() {
		name, limit, _ := strings.Cut(tag, "=")
		if thousands, decimal, ambiguous := expr.AmbiguousNumber(limit); ambiguous {
			l.Refuse(is, decode.Say("rule.ambiguous", "Tag", l.QuotePart(is, tag)), decode.Say("rule.ambiguous_hint",
				"Thousands", l.QuotePart(is, name+"="+thousands), "Decimal", l.QuotePart(is, name+"="+decimal)))
		}
		if byValue[name] != "" {
			unclear, values = append(unclear, tag), append(values, byValue[name]+"="+limit)
			lengths = append(lengths, name+"_len="+limit)
		}
	}
	if spelled := func(tags []string) string { return l.QuotePart(is, strings.Join(tags, ",")) }; len(unclear) > 0 {
		l.Refuse(is, decode.Say("rule.min_max", "Tag", spelled(unclear)),
			decode.Say("rule.min_max_hint", "Value", spelled(values), "Length", spelled(lengths)))
	}
}

func (l *loader) checkRules(rules []Rule) {
	const forms = `write {check: .total > 0} or {value: .quantity, is: "gt=0"}`
	for i := range rules {
		l.checkTags(&rules[i].Is)
		switch r := &rules[i]; {
		case l.Written(&r.Check) && l.Written(&r.Value):
			l.excludes(&r.Value, &r.Check, forms)
		case l.Written(&r.Check):
			l.excludes(&r.Is, &r.Check, forms)
		case l.Absent(&r.Check) && l.Absent(&r.Value):
			l.Refuse(r, "this rule needs `check`, or `value` and `is`", forms)
		default:
			l.needs(&r.Value, &r.Is, forms)
		}
	}
}
