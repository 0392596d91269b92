package expr

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/itchyny/gojq"
)

// One of gojq's instructions can call a function that reads or makes any amount, and cannot be stopped. So each such
// call is paid for first, by an estimate. pay.go puts the payments into a query.

// A price charges for what a builtin does with a value, which is its input or one of its arguments.
type price func(m *meter, input, value any)

const (
	// escapeGrowth is the most that one byte can become in JSON, HTML or a URL.
	escapeGrowth = 6
	// sortPasses stands for the logarithm in the work of sorting.
	sortPasses = 8
	// decimalWork is that of one operation on two numbers.
	decimalWork = 256
	// maxPadding is the widest that strftime makes one field.
	maxPadding = 1024
)

var prices = map[string]price{
	"whole":   func(m *meter, _, value any) { m.read(value) },
	"top":     func(m *meter, _, value any) { m.build(2 * topSize(value)) },
	"letters": func(m *meter, _, value any) { m.spend(textLength(value)) },
	"sorted":  func(m *meter, _, value any) { m.spend(sortPasses * m.read(value)) },
	"escaped": func(m *meter, _, value any) { m.build(escapeGrowth * m.read(value)) },
	"encoded": func(m *meter, _, value any) {
		if _, isText := value.(string); !isText {
			m.build(escapeGrowth * m.read(value))
		}
	},
	"digits":   func(m *meter, _, value any) { m.build(digitsSize(int(textLength(value)))) },
	"exploded": func(m *meter, _, value any) { m.build(2 * itemSize * textLength(value)) },
	"parsed": func(m *meter, _, value any) {
		m.build(textLength(value) + 2*itemSize*(occurrences(value, ",")+occurrences(value, "[")) + objectSize*occurrences(value, "{"))
	},
	"layout": func(m *meter, _, value any) { m.build(textLength(value) + maxPadding*occurrences(value, "%")) },
	"summed": func(m *meter, _, value any) {
		size := topSize(value)
		eachPart(value, func(part any) { size += topSize(part) })
		m.build(size)
	},
	"transposed": func(m *meter, _, value any) {
		var longest int64
		eachPart(value, func(row any) { longest = max(longest, topSize(row)) })
		m.build((1 + count(value)) * (itemSize + longest))
	},
	"combined": func(m *meter, _, value any) {
		lists := max(count(value), magnitude(value))
		m.spend(m.read(value) + product(lists, itemSize*lists))
	},
	"repeated":  func(m *meter, _, value any) { m.spend(instructionWork * magnitude(value)) },
	"separator": func(m *meter, input, value any) { m.build(count(input) * topSize(value)) },
	"splitter":  (*meter).split,
	"sought":    (*meter).seek,
	"contained": func(m *meter, input, value any) {
		_, isText := input.(string)
		if a, b := m.read(input), m.read(value); !isText {
			m.spend(product(a/itemSize, b))
		}
	},
	"index":   (*meter).index,
	"path":    func(m *meter, input, value any) { m.follow(input, value, math.MaxInt) },
	"written": func(m *meter, input, value any) { m.follow(input, value, 0) },
	"event": func(m *meter, _, value any) {
		if event, _ := value.([]any); len(event) > 0 {
			m.follow(nil, event[0], 0)
		}
	},
}

// priceList has the price of a builtin's input, and then of each argument, with - for none. A builtin that is not
// listed pays for the whole of each.
var priceList = map[string]string{
	"empty/0 not/0 type/0 env/0 now/0 nan/0 infinite/0 select/1 first/1 last/1 isempty/1 any/2 all/2 recurse/1 recurse/2 " +
		"repeat/1 while/2 until/2 limit/2 skip/2 nth/2 range/1 range/2 range/3 values/0 nulls/0 booleans/0 numbers/0 " +
		"strings/0 arrays/0 objects/0 iterables/0 scalars/0 add/1 INDEX/1 INDEX/2 JOIN/2 JOIN/3 JOIN/4": "",

	"length/0 first/0 last/0": "letters",
	"has/1":                   "- letters",
	"in/1":                    "letters",
	"nth/1":                   "- index",
	"getpath/1":               "- path",
	"setpath/2":               "- written",
	"fromstream/1":            "- event",
	"pow/2 IN/2":              "- whole whole",
	"jn/2 yn/2":               "- repeated",
	"tonumber/0":              "digits",
	"explode/0":               "exploded",
	"fromjson/0":              "parsed",
	"tostring/0":              "encoded",
	"add/0":                   "summed",
	"transpose/0":             "transposed",
	"combinations/0":          "combined",
	"combinations/1":          "whole combined",
	"join/1":                  "whole separator",
	"split/1":                 "- splitter",
	"sort/0 unique/0":         "sorted",

	"index/1 rindex/1 indices/1": "- sought",
	"contains/1 inside/1":        "- contained",
	"strftime/1 strflocaltime/1": "- layout",

	"keys/0 to_entries/0 from_entries/0 with_entries/1 reverse/0 map/1 any/0 any/1 all/0 all/1": "top",
	"sort_by/1 group_by/1 unique_by/1 min_by/1 max_by/1":                                        "top sorted",
	"_sort_by/1 _group_by/1 _unique_by/1 _min_by/1 _max_by/1":                                   "top sorted",
	"tojson/0 format/1 _tohtml/0 _touri/0 _tourid/0 _tocsv/0 _totsv/0 _tosh/0 _tobase64/0":      "escaped",
	"_tobase64d/0 error/1 halt_error/0 halt_error/1":                                            "encoded encoded",
	"error/0 normalize/0 " + privatePrefix + "complete/0 " + privatePrefix + "as_nulls/0":       "whole whole",
}

// operate charges for an operator.
func (m *meter) operate(op gojq.Operator, left, right any) {
	_, onLists := left.([]any)
	_, onObjects := left.(map[string]any)
	switch {
	case isNumber(left) && isNumber(right):
		m.build(decimalWork + topSize(left) + topSize(right))
	case isComparison(op) && (onLists || onObjects): // it ends with the smaller side
		m.spend(topSize(left))
		m.read(right)
	case isComparison(op):
		m.spend(decimalWork + min(topSize(left), topSize(right)))
	case op == gojq.OpSub && onLists:
		m.seek(left, right)
	case op == gojq.OpMul && onObjects:
		m.build(m.read(left) + m.read(right))
	case op == gojq.OpDiv:
		m.split(left, right)
	default:
		m.build(decimalWork + topSize(left) + topSize(right))
	}
}

// repeat charges for jq's own *, which repeats text.
func (m *meter) repeat(left, right any) {
	m.build(product(textLength(left), magnitude(right)) + product(textLength(right), magnitude(left)))
}

func (m *meter) split(text, separator any) {
	m.spend(textLength(text))
	if separator, isText := separator.(string); isText {
		m.build(3 * itemSize * occurrences(text, separator))
	}
}

// seek charges for comparing a value with what stands at each place of a list or a text.
func (m *meter) seek(within, sought any) {
	m.build(itemSize * textLength(within)) // jq makes a list of its letters
	m.spend(product(count(within)+textLength(within), itemSize+m.read(sought)))
}

func (m *meter) index(container, key any) {
	if _, isList := key.([]any); isList {
		m.seek(container, key)
	}
	m.spend(textLength(container) + textLength(key))
}

// follow charges for going down a path. From the position copiedFrom on, it also charges for a copy of each list and
// object on the way, which an index past a list's end makes longer.
func (m *meter) follow(value, path any, copiedFrom int) {
	keys, _ := path.([]any)
	m.read(keys)
	var copied int64
	for position, key := range keys {
		if m.index(value, key); position >= copiedFrom {
			copied += topSize(value) + itemSize
		}
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		name, _ := key.(string)
		switch i, isIndex := gojq.ToInt(key); {
		case !isIndex && list == nil:
			value = object[name]
		case !isIndex: // a slice, which is no larger than its list
		case -len(list) <= i && i < len(list):
			value = list[(i+len(list))%len(list)]
		case copiedFrom <= len(keys):
			value, copied = nil, copied+itemSize*(magnitude(key)-int64(len(list)))
		}
	}
	m.build(copied)
}

// An assignment is one use of = or |=, which may write at many paths.
type assignment struct {
	input any
	last  []any
	// deletes says that a path was given no value, and ended that there are no more paths.
	deletes, ended bool
}

// write charges for one path. gojq copies each list and object once, so what it shares with the last path is free.
func (a *assignment) write(m *meter, path []any) {
	shared := 0
	for shared < min(len(a.last), len(path)) && isSameKey(a.last[shared], path[shared]) {
		shared++
	}
	if a.last != nil {
		shared = min(shared+1, len(path))
	}
	m.follow(a.input, path, shared)
	a.last = path
}

func isSameKey(a, b any) bool {
	switch a.(type) {
	case string, int, json.Number:
		return a == b
	}
	return false
}

// beyondAnyLimit is where estimates are cut off, so that their sums cannot overflow.
const beyondAnyLimit = 1 << 40

func product(a, b int64) int64 { return int64(min(float64(a)*float64(b), beyondAnyLimit)) }

// magnitude is a number without its sign and fraction, and 0 for any other value.
func magnitude(value any) int64 {
	if number, _ := gojq.ToFloat64(value); !math.IsNaN(number) {
		return int64(min(math.Abs(number), beyondAnyLimit))
	}
	return 0
}

func textLength(value any) int64 {
	text, _ := value.(string)
	return int64(len(text))
}

func occurrences(value any, part string) int64 {
	text, _ := value.(string)
	return int64(strings.Count(text, part))
}

// count is the number of a list's items or an object's fields.
func count(value any) int64 {
	list, _ := value.([]any)
	object, _ := value.(map[string]any)
	return int64(len(list) + len(object))
}

func eachPart(value any, visit func(part any)) {
	list, _ := value.([]any)
	for _, item := range list {
		visit(item)
	}
	object, _ := value.(map[string]any)
	for _, field := range object {
		visit(field)
	}
}
