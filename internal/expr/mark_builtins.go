package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

// A role says what a builtin does with its input or with an argument, and so what becomes of a marker there.
type role int

const (
	readsAll       role = iota // it looks at all of the value
	readsTop                   // it looks at the value, and moves the values in it without looking
	passes                     // it moves the value without looking, or ignores it
	asText                     // it makes text of the value
	asTest                     // it is a condition, or a key to sort by
	asPath                     // it names places, which need not exist
	asRequiredPath             // it names places whose values are taken
)

// roles has the role of the input, then of each argument. The default is readsAll.
var roles = rolesBySignature([]builtins{
	{"length/0 keys/0 has/1 type/0 not/0 first/0 last/0 nth/1 flatten/0 flatten/1 reverse/0 transpose/0", []role{readsTop}},
	{"to_entries/0 from_entries/0 getpath/1 delpaths/1", []role{readsTop}},
	{"map/1 map_values/1 with_entries/1", []role{readsTop, passes}},
	{"setpath/2", []role{readsTop, readsAll, passes}},
	{"sort_by/1 group_by/1 unique_by/1 min_by/1 max_by/1 INDEX/1", []role{readsTop, asTest}},
	{"pick/1", []role{readsTop, asRequiredPath}},
	{"empty/0 now/0 env/0 infinite/0 nan/0 recurse/0 range/1 range/2 range/3 pow/2", []role{passes}},
	{"first/1 last/1 walk/1 repeat/1", []role{passes, passes}},
	{"limit/2 skip/2 nth/2", []role{passes, readsAll, passes}},
	{"select/1 error/1 isempty/1", []role{passes, asTest}},
	{"any/2 all/2", []role{passes, passes, asTest}},
	{"while/2 until/2", []role{passes, asTest, passes}},
	{"INDEX/2", []role{passes, passes, asTest}},
	{"recurse/1 recurse/2", []role{passes, asPath, asTest}},
	{"add/1", []role{passes, asText}},
	{"path/1 paths/0 paths/1", []role{asTest, asPath}},
	{"tostring/0 tojson/0 join/1 add/0 format/1 normalize/0", []role{asText}},
})

var (
	predicates = strings.Fields("not any all isempty IN in has type test startswith endswith contains inside")
	// typeFilters select by type, so they are conditions.
	typeFilters = strings.Fields("values nulls strings numbers booleans arrays objects iterables scalars")
)

type builtins struct {
	signatures string
	roles      []role
}

func rolesBySignature(groups []builtins) map[string][]role {
	all := map[string][]role{}
	for _, group := range groups {
		for signature := range strings.FieldsSeq(group.signatures) {
			all[signature] = group.roles
		}
	}
	return all
}

func signature(name string, arity int) string { return name + "/" + strconv.Itoa(arity) }

func (m marking) call(f *gojq.Func) *gojq.Query {
	name := signature(f.Name, len(f.Args))
	switch {
	case strings.HasPrefix(f.Name, "$") || m.defined[name]:
		for i, arg := range f.Args {
			f.Args[i] = m.query(arg)
		}
		return call(f.Name, f.Args...)
	case slices.Contains(typeFilters, f.Name):
		return call("select", pipe(callPrivate("as_null"), pipe(call("isempty", call(f.Name)), call("not"))))
	case name == "del/1": // the paths are found where markers are null, and the markers that remain are kept
		paths := pipe(callPrivate("as_nulls"), call("path", m.optional().query(f.Args[0])))
		return pipe(m.use(), call("delpaths", term(gojq.Term{Type: gojq.TermTypeArray, Array: &gojq.Array{Query: paths}})))
	}
	listed := slices.Concat(roles[name], make([]role, len(f.Args)+1))
	for i, arg := range f.Args {
		f.Args[i] = m.argument(arg, listed[i+1], f.Name == "select")
	}
	return pipe(m.filter(listed[0]), call(f.Name, f.Args...))
}

func (m marking) filter(r role) *gojq.Query {
	switch r {
	case readsAll:
		return m.useWhole()
	case readsTop:
		return m.use()
	case asText:
		return m.useAsText()
	case asTest:
		return m.asCondition().useWhole()
	}
	return identity()
}

func (m marking) argument(q *gojq.Query, r role, onlyTruth bool) *gojq.Query {
	switch {
	case onlyTruth:
		return m.condition(q)
	case r == asTest:
		m = m.asCondition()
	case r == asPath:
		m = m.optional()
	case r == asRequiredPath && m.onAbsent == giveMarker:
		m.onAbsent = stop // a marker cannot be used as a path
	}
	return m.through(q, m.filter(r))
}
