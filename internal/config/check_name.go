package config

import (
	"fmt"
	"regexp"
)

// A nameRule says which characters one kind of name may have.
type nameRule struct {
	pattern *regexp.Regexp
	hint    string
}

var (
	slugs = nameRule{
		regexp.MustCompile(`^[a-z0-9-]{1,64}$`), "use up to 64 of a-z, 0-9 and -, such as hoa-my",
	}
	stepNames = nameRule{
		regexp.MustCompile(`^[a-z0-9_]{1,64}$`), "use up to 64 of a-z, 0-9 and _, such as stock_slip",
	}
)

func (l *loader) checkName(s nameRule, field any, name string) {
	if !s.pattern.MatchString(name) {
		l.Refuse(field, l.QuotePart(field, name)+" cannot be a name", s.hint)
	}
}

// usedIDs holds, for each ID in one scope, the field that uses it.
type usedIDs map[string]any

// checkIdentity checks that no two shops, flows or steps share their stored work.
func (l *loader) checkIdentity(taken usedIDs, s nameRule, named any, id string, renamedFrom *string) {
	l.checkName(s, named, id)
	if l.Written(renamedFrom) {
		named, id = renamedFrom, *renamedFrom
		l.checkName(s, named, id)
	}
	if other, clash := taken[id]; clash {
		l.Refuse(named, fmt.Sprintf("the name %s is also used at %s", l.QuotePart(named, id), l.Places[other].Position),
			"work is stored under the first name, so a name and a `renamed_from` are each taken for good")
	}
	taken[id] = named
}
