// Package mask takes secrets and personal data out of what people and logs are shown.
package mask

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	// Hidden stands in place of personal data.
	Hidden       = "***"
	hiddenSecret = "[secret]"

	minSecret   = 4   // shorter text would match everywhere
	maxKnown    = 500 // personal values of one record that are also looked for in free text
	maxKnownLen = 300
	maxReason   = 400
)

var contacts = regexp.MustCompile(`[\pL\pN._%+-]+(@|%40)[\pL\pN-]+(\.[\pL\pN-]+)+` +
	`|(\+\d{1,3}|\b84|\b0)[ .-]?\d{2,3}[ .-]?\d{3}[ .-]?\d{3,4}\b`)

// A Masker knows an installation's secrets and the personal data of one record.
type Masker struct {
	secrets *strings.Replacer
	chosen  map[string]bool
	known   *regexp.Regexp // nil when the record has no personal data
}

// New returns a Masker for text about record. chosen holds further values to hide, from a flow's `mask`.
func New(secrets []string, record any, chosen []any) *Masker {
	m := &Masker{secrets: replacer(secrets), chosen: map[string]bool{}}
	for _, value := range chosen {
		walk(value, true, func(leaf any, _ bool) any { m.chosen[expr.Text(leaf)] = true; return leaf })
	}
	if body, unparsed := record.(string); unparsed && strings.ContainsFunc(body, unicode.IsLetter) {
		m.chosen[body] = true // it has no field names to tell a person's name by
	}
	known := maps.Clone(m.chosen)
	walk(record, false, func(leaf any, personal bool) any {
		if personal && len(known) < maxKnown {
			known[expr.Text(leaf)] = true
		}
		return leaf
	})
	var patterns []string
	for _, text := range slices.SortedFunc(maps.Keys(known), longestFirst) {
		if text = strings.TrimSpace(text); len(text) > 1 && len(text) <= maxKnownLen && utf8.ValidString(text) {
			patterns = append(patterns, regexp.QuoteMeta(text))
		}
	}
	if len(patterns) > 0 {
		m.known = regexp.MustCompile("(?i)" + strings.Join(patterns[:min(len(patterns), maxKnown)], "|"))
	}
	return m
}

func replacer(secrets []string) *strings.Replacer {
	var pairs []string
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longestFirst) {
		if len(secret) >= minSecret {
			quoted := expr.Encode(secret)
			pairs = append(pairs, secret, hiddenSecret, url.QueryEscape(secret), hiddenSecret,
				quoted[1:len(quoted)-1], hiddenSecret)
		}
	}
	return strings.NewReplacer(pairs...)
}

func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }

// Text hides secrets, the record's personal values, and anything that reads as a phone number or an email.
func (m *Masker) Text(text string) string {
	text = contacts.ReplaceAllString(m.secrets.Replace(text), Hidden)
	if m.known == nil {
		return text
	}
	var out strings.Builder
	copied := 0
	for _, match := range m.known.FindAllStringIndex(text, -1) {
		before, _ := utf8.DecodeLastRuneInString(text[:match[0]])
		after, _ := utf8.DecodeRuneInString(text[match[1]:])
		// A short name such as An also occurs inside other words.
		if match[1]-match[0] >= 8 || !inWord(before) && !inWord(after) {
			out.WriteString(text[copied:match[0]] + Hidden)
			copied = match[1]
		}
	}
	return out.String() + text[copied:]
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Reason is Text on one line and cut to a length fit for a log or a message.
// It cuts after masking, since half a secret would not be recognised.
func (m *Masker) Reason(text string) string {
	return Clip(strings.Join(strings.Fields(m.Text(strings.ToValidUTF8(text, "?"))), " "), maxReason)
}

// Phrase is Reason for each value of p.
func (m *Masker) Phrase(p phrase.Phrase) phrase.Phrase { return p.Map(m.Reason) }

// Value returns a masked copy of users' JSON: the record itself, or a step's result.
func (m *Masker) Value(value any) any {
	return walk(value, false, func(leaf any, personal bool) any {
		if personal || m.chosen[expr.Text(leaf)] {
			return Hidden
		}
		if text, ok := leaf.(string); ok {
			return m.Text(m.maskJSONText(text))
		}
		return leaf
	})
}

// Fields returns a copy of users' JSON with its personal fields hidden, and all other text as it was.
func Fields(value any) any {
	return walk(value, false, func(leaf any, personal bool) any {
		if personal {
			return Hidden
		}
		return leaf
	})
}

// WithoutFreeText returns a copy of users' JSON with each text of several words hidden, and its codes left.
// It is for a reply whose record is gone, so that the names to hide are not known.
func WithoutFreeText(value any) any {
	return walk(value, false, func(leaf any, _ bool) any {
		if text, ok := leaf.(string); ok && strings.ContainsFunc(text, unicode.IsSpace) {
			return Hidden
		}
		return leaf
	})
}

// maskJSONText masks the fields of JSON that is inside a string, as in MISA's webhooks.
func (m *Masker) maskJSONText(text string) string {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return text
	}
	inner, err := expr.Decode([]byte(text))
	if err != nil {
		return text
	}
	return expr.Encode(m.Value(inner))
}

// WithoutSecrets returns users' JSON with its secrets hidden, also in the names of fields, and its personal data left.
func WithoutSecrets(secrets []string, value any) any {
	if len(secrets) == 0 {
		return value
	}
	return replaceAll(value, replacer(secrets))
}

func replaceAll(value any, hide *strings.Replacer) any {
	switch value := value.(type) {
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = replaceAll(item, hide)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for name, field := range value {
			object[hide.Replace(name)] = replaceAll(field, hide)
		}
		return object
	case string:
		return hide.Replace(value)
	}
	return value
}

// Clip cuts text to at most limit characters.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}
