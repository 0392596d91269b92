package mask

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A text is a string in words, some of which are to be hidden.
type text struct {
	source string
	words  []word
	// folded has the words without case or accents, and with one space between them.
	folded string
}

type word struct {
	span
	inFolded span
	hidden   bool
	// safe says that the word is part of a harmless value.
	safe bool
}

func textOf(source string) *text {
	t, start := &text{source: source}, -1
	var folded strings.Builder
	for i, r := range source + " " {
		isEscape := i > 0 && source[i-1] == '\\' && strings.ContainsRune("nrt", r) // in a reply that is quoted as JSON
		switch inWord := !isEscape && unicode.In(r, unicode.L, unicode.N, unicode.M); {
		case inWord && start < 0:
			start = i
		case !inWord && start >= 0:
			from := folded.Len()
			folded.WriteString(fold(source[start:i]))
			t.words = append(t.words, word{span: span{start, i}, inFolded: span{from, folded.Len()}})
			folded.WriteByte(' ')
			start = -1
		}
	}
	t.folded = strings.TrimSuffix(folded.String(), " ")
	return t
}

// run returns n words from the one at i, folded.
func (t *text) run(i, n int) string {
	return t.folded[t.words[i].inFolded.start:t.words[i+n-1].inFolded.end]
}

// spelled returns one word in lower case, with its accents.
func (t *text) spelled(i int) string {
	return strings.ToLower(norm.NFC.String(t.source[t.words[i].start:t.words[i].end]))
}

// capitals counts the words from the one at i that begin with a capital and have only a space between them, up to
// the length of a name.
func (t *text) capitals(i int) (n int) {
	const longestName = 4
	for _, w := range t.words[i:min(i+longestName, len(t.words))] {
		first, _ := utf8.DecodeRuneInString(t.source[w.start:])
		if !unicode.IsUpper(first) || n > 0 && t.source[t.words[i+n-1].end:w.start] != " " {
			break
		}
		n++
	}
	return n
}

// in returns the words that overlap s.
func (t *text) in(s span) []word {
	from, _ := slices.BinarySearchFunc(t.words, s.start+1, func(w word, at int) int { return w.end - at })
	to, _ := slices.BinarySearchFunc(t.words, s.end, func(w word, at int) int { return w.start - at })
	return t.words[from:max(from, to)]
}

func hide(words []word) {
	for i := range words {
		words[i].hidden = true
	}
}

func (t *text) hidesAny() bool {
	return slices.ContainsFunc(t.words, func(w word) bool { return w.hidden })
}

// String gives one mask for each row of hidden words, so that their number does not show.
func (t *text) String() string {
	var out strings.Builder
	copied := 0
	for i, w := range t.words {
		if !w.hidden {
			continue
		}
		between := t.source[copied:w.start]
		if i == 0 || !t.words[i-1].hidden || len(between) > 1 && between != ") " || strings.ContainsAny(between, ",;:&=\"\n") {
			out.WriteString(strings.TrimSuffix(between, "+") + Hidden)
		}
		copied = w.end
	}
	return out.String() + t.source[copied:]
}

// unescaped reads the escapes of a URL, behind which a name or a phone would go unnoticed.
func unescaped(source string) string {
	if plain, err := url.PathUnescape(source); err == nil {
		return strings.ToValidUTF8(plain, "?")
	}
	return strings.ReplaceAll(source, "%40", "@")
}

// fold drops case and accents, as banks and carriers do to a name.
func fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return strings.Map(func(r rune) rune {
		switch r = unicode.ToLower(r); {
		case unicode.Is(unicode.Mn, r):
			return -1
		case r == 'đ':
			return 'd'
		}
		return r
	}, norm.NFKD.String(text))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
