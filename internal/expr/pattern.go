package expr

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// A compiled pattern takes about patternSize, and stateSize for each state of its automaton.
	patternSize, stateSize = 4096, 256
	// maxPatterns bounds the bytes of patterns that a program keeps.
	maxPatterns = 1 << 20
)

// patterns has the regular expressions that one program has used. gojq keeps its own copy of each for as long as the
// program lives, so a program that makes its patterns from records is replaced from time to time.
type patterns struct {
	bySource sync.Map // of *pattern
	size     atomic.Int64
}

type pattern struct {
	*regexp.Regexp
	states int64
}

// find returns nil for a pattern that is malformed, which gojq reports, or too large.
func (p *patterns) find(m *meter, source string) *pattern {
	if known, ok := p.bySource.Load(source); ok {
		return known.(*pattern)
	}
	if m.build(patternSize + stateSize*int64(len(source))); m.failure != nil {
		return nil
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil
	}
	states := statesOf(tree)
	size := patternSize + product(states, stateSize+itemSize*int64(tree.MaxCap()))
	if m.build(size); m.failure != nil {
		return nil
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil
	}
	found := &pattern{compiled, states}
	p.bySource.Store(source, found)
	p.size.Add(size)
	m.heldElsewhere += size
	return found
}

func statesOf(tree *syntax.Regexp) int64 {
	states := int64(1)
	if tree.Op == syntax.OpLiteral {
		states = int64(len(tree.Rune))
	}
	for _, part := range tree.Sub {
		states += statesOf(part)
	}
	return states * int64(max(1, tree.Min, tree.Max))
}

// search charges for matching a pattern, and returns how many matches there may be. For each match and each of its
// groups, gojq builds an object and counts the letters before it.
func (p *patterns) search(m *meter, input, source, flags any, all bool) int {
	if list, _ := source.([]any); len(list) > 0 {
		source, flags = list[0], append(list[1:len(list):len(list)], nil)[0]
	}
	text, _ := input.(string)
	expression, _ := source.(string)
	letters, _ := flags.(string)
	if strings.Contains(letters, "i") {
		expression = "(?i)" + expression
	}
	if strings.Contains(letters, "m") {
		expression = "(?s)" + expression
	}
	found := p.find(m, expression)
	if found == nil {
		return 0
	}
	length, objects, matches := int64(len(text)), int64(1+found.NumSubexp()), int64(1)
	size, work := 2*objectSize*objects, length*objects
	if m.spend(product(length, itemSize+found.states)); m.failure == nil && (all || strings.Contains(letters, "g")) {
		if length*size > m.bytes {
			m.allowForInputs()
		}
		affordable := min(m.bytes/size, (m.work-m.spent)/(1+work))
		matches = int64(len(found.FindAllStringIndex(text, int(max(affordable, 0))+1)))
	}
	m.build(matches * size)
	m.spend(product(matches, work))
	return int(matches)
}
