package mask

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/expr"
)

const (
	// A destination may echo only a part of an address or a note, so any privateRun words in a row are looked for.
	privateRun = 3
	// A harmless value of up to harmlessRun words is recognised within a text.
	harmlessRun = 8
	// A shorter number says nothing of a person, and would match a status or a quantity.
	minPrivateDigits = 5
)

// known is what a Masker has learnt of a run's values.
type known struct {
	// hidden and shown are the flow's choice, and harmless has the whole text of each harmless value.
	hidden, shown, harmless map[string]bool
	// runs gives the class of each row of words that is looked for in a text.
	runs map[string]class
	// numbers does the same for long numbers, by their last digits.
	numbers map[string]class
	// wording has the words of the config, and vocabulary those of harmless values.
	wording, vocabulary map[string]bool
}

// learn takes personal values first, as they override harmless ones, which override the rest.
func learn(record any, choice *Choice) *known {
	k := &known{
		hidden: textsIn(choice.Hidden), shown: textsIn(choice.Shown), harmless: map[string]bool{},
		runs: map[string]class{}, numbers: map[string]class{}, vocabulary: map[string]bool{},
		wording: termsOf(textOf(strings.Join(choice.Wording, " ")).folded),
	}
	values := map[class]map[string]bool{personal: maps.Clone(k.hidden), harmless: maps.Clone(k.shown), unknown: {}}
	eachLeaf(record, place{}, func(leaf any, at place) {
		if text := expr.Text(leaf); !k.shown[text] {
			values[at.classOf(leaf)][text] = true
		}
	})
	for value := range values[personal] {
		k.addPrivate(value, personal)
	}
	for value := range values[harmless] {
		k.addHarmless(value)
	}
	for value := range values[unknown] {
		if !k.harmless[value] {
			k.addPrivate(value, unknown)
		}
	}
	return k
}

func eachLeaf(value any, at place, visit func(leaf any, at place)) {
	switch value := value.(type) {
	case nil, bool:
	case []any:
		for _, item := range value {
			eachLeaf(item, at, visit)
		}
	case map[string]any:
		for name, field := range value {
			if isData(name) {
				visit(name, place{kind: otherKind})
			}
			eachLeaf(field, at.field(name), visit)
		}
	default:
		if inner := innerJSON(value); inner != nil {
			eachLeaf(inner, at, visit)
		} else if value != "" {
			visit(value, at)
		}
	}
}

func textsIn(values []any) map[string]bool {
	texts := map[string]bool{}
	for _, leaf := range expr.Leaves(values) {
		if _, isBool := leaf.(bool); leaf != nil && !isBool {
			texts[expr.Text(leaf)] = true
		}
	}
	return texts
}

func (k *known) addPrivate(value string, c class) {
	add := func(set map[string]class, key string) {
		if _, taken := set[key]; !taken {
			set[key] = c
		}
	}
	if digits := strings.Join(digitGroup.FindAllString(value, -1), ""); len(digits) >= phoneDigits && digitGroups.FindString(value) == value {
		add(k.numbers, tail(digits))
	}
	for part := range strings.SplitSeq(value, ", ") {
		t := textOf(part)
		if c == unknown && k.isWording(t) || len(t.folded) < 2 || len(t.folded) < minPrivateDigits && number.MatchString(part) {
			continue
		}
		n := min(len(t.words), privateRun)
		for i := range t.words {
			if i+n <= len(t.words) {
				add(k.runs, t.run(i, n))
			}
			// Two words still name someone, in a name or in a transfer's text.
			if i+2 <= len(t.words) && !hasDigit(t.run(i, 2)) && (c == personal || t.capitals(i) >= 2) {
				add(k.runs, t.run(i, 2))
			}
			if word := t.run(i, 1); countDigits(word) >= phoneDigits {
				add(k.runs, word)
			}
		}
		if n == 1 {
			add(k.runs, t.spelled(0))
		}
	}
}

// tail is what all spellings of a phone have in common.
func tail(digits string) string { return digits[max(len(digits)-phoneDigits, 0):] }

func (k *known) isWording(t *text) bool {
	for i := range t.words {
		if !k.wording[t.run(i, 1)] {
			return false
		}
	}
	return true
}

func (k *known) addHarmless(value string) {
	t := textOf(value)
	if k.hidden[value] || !k.shown[value] && k.repeatsPersonal(t) {
		return
	}
	k.harmless[value] = true
	if n := len(t.words); n == 1 {
		k.runs[t.spelled(0)] = harmless
	} else if 0 < n && n <= harmlessRun {
		k.runs[t.folded] = harmless
	}
	for i := range t.words {
		k.vocabulary[t.run(i, 1)] = true
	}
}

// repeatsPersonal reports whether a value in a harmless field is a personal one, or holds one.
// Part of a code is not enough: a buyer in Hà Nội may order COM-HA-NOI.
func (k *known) repeatsPersonal(t *text) bool {
	if k.runs[t.folded] == personal {
		return true
	}
	for i := range t.words {
		word := t.run(i, 1)
		if len(word) >= phoneDigits && len(word) <= idDigits && k.numbers[tail(word)] == personal {
			return true
		}
		if i > 0 && k.runs[t.run(i-1, 2)] == personal && strings.Contains(t.source, " ") {
			return true
		}
	}
	return false
}

// shows reports whether a string or a number is harmless where it is.
func (k *known) shows(leaf any, at place) bool {
	switch text, c := expr.Text(leaf), at.classOf(leaf); {
	case k.shown[text]:
		return true
	case c == harmless:
		return k.harmless[text] || !k.repeatsPersonal(textOf(text))
	default:
		return c == unknown && k.harmless[text]
	}
}

// hidePrivate hides the values that are not harmless, and whatever reads as a contact.
func (k *known) hidePrivate(t *text) { k.hideValues(t, func(string) bool { return false }) }

// hideValues is hidePrivate, but leaves those values of unknown fields that spare accepts.
func (k *known) hideValues(t *text, spare func(word string) bool) {
	for i := 0; i < len(t.words); i++ {
		switch c, n := k.longestAt(t, i); {
		case c == harmless:
			for j := range n {
				t.words[i+j].safe = true
			}
			i += n - 1
		case n > 0 && (c == personal || !spare(t.source[t.words[i].start:t.words[i+n-1].end])):
			hide(t.words[i : i+n])
		case familyNames[t.run(i, 1)] && t.capitals(i) >= 3 && !k.isPlain(t.run(i+1, 1)): // someone who is not in the record
			hide(t.words[i : i+t.capitals(i)])
		}
	}
	isPrivate := func(digits string) bool {
		c, found := k.numbers[tail(digits)]
		return found && len(digits) <= idDigits+2 && (c == personal || !spare(digits))
	}
	for _, s := range contactsIn(t.source, isPrivate) {
		// Each group of a phone may be some quantity, so only one harmless value that holds them all counts.
		if words := t.in(s); len(words) > 0 && !k.harmless[t.source[words[0].start:words[len(words)-1].end]] && (len(words) > 1 || !words[0].safe) {
			hide(words)
		}
	}
}

// longestAt finds the longest known row of words that begins at i. n is 0 if there is none.
func (k *known) longestAt(t *text, i int) (_ class, n int) {
	for n = min(harmlessRun, len(t.words)-i); n > 1; n-- {
		if c, found := k.runs[t.run(i, n)]; found {
			return c, n
		}
	}
	// One word must have the value's accents, or none: a buyer called Hằng is not in "hết hàng".
	if c, found := k.runs[t.spelled(i)]; found {
		return c, 1
	}
	return unknown, 0
}

// hideAllBut is hidePrivate, and also hides each word that is not the config's, a harmless value's or accepted by keep.
func (k *known) hideAllBut(t *text, keep func(word string) bool) {
	k.hideValues(t, func(words string) bool { return k.wording[fold(strings.Fields(words)[0])] }) // an echo of the flow's own text
	for i, w := range t.words {
		if word := t.run(i, 1); !k.isPlain(word) && !keep(word) && !w.safe {
			t.words[i].hidden = true
		}
	}
}

func (k *known) isPlain(word string) bool { return k.wording[word] || k.vocabulary[word] }

// fieldNames gives a mask for each of an object's names that is itself data, as in {"0903112233": {...}}.
// The masks are numbered, so that they stay distinct.
func (k *known) fieldNames(object map[string]any) map[string]string {
	var data []string
	for name := range object {
		if k.hidesName(name) {
			data = append(data, name)
		}
	}
	slices.Sort(data)
	masks := make(map[string]string, len(data))
	for i, name := range data {
		masks[name] = Hidden + strconv.Itoa(i+1)
	}
	return masks
}

func (k *known) hidesName(name string) bool {
	if k.harmless[name] {
		return false
	}
	t := textOf(name)
	if k.isWording(t) && !hasContact(name) {
		return false
	}
	return isData(name) || k.repeatsPersonal(t) && !isFieldName(name)
}

// isData reports whether a field's name reads as a contact, a long number, a person's name or a sentence.
func isData(name string) bool {
	if hasContact(name) || countDigits(name) >= phoneDigits {
		return true
	}
	return (strings.Contains(name, " ") || !isASCII(name) || isName(name)) && !isFieldName(name)
}
