package contact

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// MinPattern is the fewest letters and digits that a Pattern is made from. Fewer would be found in most orders.
const MinPattern = 6

// A Pattern finds one person in text.
type Pattern struct{ expression *regexp.Regexp }

// separators is what Phone allows between digits.
const separators = `[.()\s\p{Z}\p{Pd}\p{Cf}]{0,3}`

// NewPattern finds a phone number in any spelling, an email address only whole, and other text as whole words in any
// letter case. It reports false for a text that is too short or too long.
func NewPattern(text string) (Pattern, bool) {
	text = norm.NFC.String(strings.ToValidUTF8(text, ""))
	signs := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len([]rune(strings.Join(signs, ""))) < MinPattern || len(text) > maxLength {
		return Pattern{}, false
	}
	spread := func(digits string) string { return strings.Join(strings.Split(digits, ""), separators) }
	var expression string
	if phone, isPhone := Phone(text); isPhone {
		number := `(?:00)?` + spread(phone[1:])
		if national, inVietnam := strings.CutPrefix(phone, "+84"); inVietnam {
			number = `(?:(?:00)?84` + separators + `0?|0)` + separators + spread(national)
		}
		expression = `(?:^|\D)` + number + `(?:\D|$)`
	} else if strings.Contains(text, "@") {
		expression = `(?:^|[^\pL\pN._%+-])` + regexp.QuoteMeta(strings.TrimSpace(text)) + `\.?(?:[^\pL\pN.-]|$)`
	} else {
		words := strings.Fields(regexp.QuoteMeta(text))
		expression = `(?:^|[^\pL\pN])` + strings.Join(words, `\s+`) + `(?:[^\pL\pN]|$)`
	}
	return Pattern{regexp.MustCompile("(?i)" + expression)}, true
}

// In reports whether text mentions the person. The zero Pattern finds nobody.
func (p Pattern) In(text string) bool {
	return p.expression != nil && len(text) >= MinPattern && p.expression.MatchString(norm.NFC.String(text))
}
