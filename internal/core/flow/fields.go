package flow

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// This file finds the fields of a refused record that a person should look at first. A path has a list's positions
// as numbers from 0.

const (
	maxSuspects = 10
	maxRead     = 200
	// minQuoted is the shortest value that does not turn up in a message by chance.
	minQuoted = 3
)

// A leaf is one plain value of a record.
type leaf struct {
	path []string
	// names is path without the positions.
	names []string
	value any
}

func leavesOf(value any) []leaf { return appendLeaves(nil, leaf{value: value}) }

func appendLeaves(leaves []leaf, at leaf) []leaf {
	switch value := at.value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			leaves = appendLeaves(leaves, leaf{append(slices.Clip(at.path), name), append(slices.Clip(at.names), name), value[name]})
		}
	case []any:
		for i, item := range value {
			leaves = appendLeaves(leaves, leaf{append(slices.Clip(at.path), strconv.Itoa(i)), at.names, item})
		}
	default:
		leaves = append(leaves, at)
	}
	return leaves
}

// FieldsToCorrect returns the fields that a refusal points at, and the others that the flow reads.
// said is what the destination answered, and is empty if no call was refused.
func (f Flow) FieldsToCorrect(input *pb.Input, record any, said string) (suspects, read [][]string) {
	leaves := leavesOf(record)
	used := readAmong(leaves, f.RecordReads)
	found := f.breaking(leaves, input, record)
	if len(found) == 0 {
		found = quoted(used, said)
	}
	if len(found) == 0 {
		found = quoted(leaves, said)
	}
	if len(found) == 0 {
		found = where(used, func(l leaf) bool { return len(l.names) > 0 && mentions(said, l.names[len(l.names)-1]) })
	}
	for _, l := range found[:min(len(found), maxSuspects)] {
		suspects = append(suspects, l.path)
	}
	for _, l := range used {
		if len(read) < maxRead && !slices.ContainsFunc(suspects, func(path []string) bool { return slices.Equal(path, l.path) }) {
			read = append(read, l.path)
		}
	}
	return suspects, read
}

func where(leaves []leaf, wanted func(leaf) bool) []leaf {
	return slices.DeleteFunc(slices.Clone(leaves), func(l leaf) bool { return !wanted(l) })
}

// breaking returns the values that the record's broken rules read.
func (f Flow) breaking(leaves []leaf, input *pb.Input, record any) (found []leaf) {
	scope := f.Scope(input, record)
	for _, rule := range f.Rules {
		if broken, _ := check(rule, record, scope); broken.IsZero() {
			continue
		}
		e := cmp.Or(rule.Check, rule.Value)
		read := readAmong(leaves, config.RecordReads{Reads: e.Reads(), Text: e.String()})
		if rule.Check == nil {
			if refused := where(read, func(l leaf) bool { return !rule.Is.Allow(l.value) }); len(refused) > 0 {
				read = refused
			}
		}
		found = append(found, read...)
	}
	return found
}

// quoted returns the leaves whose values are in a text, longest first.
func quoted(leaves []leaf, text string) []leaf {
	found := where(leaves, func(l leaf) bool {
		_, isBool := l.value.(bool)
		return !isBool && mentions(text, expr.Text(l.value))
	})
	slices.SortStableFunc(found, func(a, b leaf) int { return len(expr.Text(b.value)) - len(expr.Text(a.value)) })
	return found
}

// mentions reports whether text has part as a whole: KEM-9 is not in KEM-99.
func mentions(text, part string) bool {
	if len(part) < minQuoted || len(part) > len(text) {
		return false
	}
	inCode := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' }
	for from := 0; ; from++ {
		i := strings.Index(text[from:], part)
		if i < 0 {
			return false
		}
		from += i
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		if after, _ := utf8.DecodeRuneInString(text[from+len(part):]); !inCode(before) && !inCode(after) {
			return true
		}
	}
}

var jqName = regexp.MustCompile(`[\pL\pN_]+`)

// readAmong returns the leaves that expressions read. A Read ends at a list, so under it a field counts if the
// expressions have its name. Only if they have none, or pass on the whole value, do all count.
func readAmong(leaves []leaf, r config.RecordReads) []leaf {
	words := map[string]bool{}
	for _, word := range jqName.FindAllString(r.Text, -1) {
		words[word] = true
	}
	isRead, seen := make([]bool, len(leaves)), map[string]bool{}
	for _, read := range r.Reads {
		id := strconv.FormatBool(read.Intact) + read.String()
		if read.From != expr.Input && read.From != "$record" || seen[id] {
			continue
		}
		seen[id] = true
		var under, named []int
		for i, l := range leaves {
			if depth := len(read.Path); len(l.names) >= depth && slices.Equal(l.names[:depth], read.Path) {
				if under = append(under, i); !slices.ContainsFunc(l.names[depth:], func(name string) bool { return !words[name] }) {
					named = append(named, i)
				}
			}
		}
		if len(read.Path) > 0 && (read.Intact || len(named) == 0) {
			named = under
		}
		for _, i := range named {
			isRead[i] = true
		}
	}
	var read []leaf
	for i, l := range leaves {
		if isRead[i] {
			read = append(read, l)
		}
	}
	return read
}
