// Package contact gives a phone number or an email address one form, however it was typed.
package contact

import (
	"strings"
	"unicode"
)

const maxLength = 254

// Parse returns the form of a text that is one whole phone number or email address.
func Parse(text string) (normal string, ok bool) {
	if strings.Contains(text, "@") {
		return Email(text)
	}
	return Phone(text)
}

// Email returns an address in lower case.
func Email(text string) (normal string, ok bool) {
	text = strings.TrimSpace(text)
	name, domain, _ := strings.Cut(text, "@")
	if name == "" || !strings.Contains(strings.Trim(domain, "."), ".") || strings.Contains(domain, "@") ||
		len(text) > maxLength || strings.ContainsFunc(text, unicode.IsSpace) {
		return "", false
	}
	return strings.ToLower(text), true
}

// Phone returns a number as + and its digits. One with no country code is Vietnam's, so 0912 345 678, 84912345678
// and +84 (0)912.345.678 are all +84912345678.
func Phone(text string) (normal string, ok bool) {
	if len(text) > maxLength {
		return "", false
	}
	digits, international := strings.CutPrefix(strings.Map(dropSeparator, text), "+")
	if strings.ContainsFunc(digits, func(r rune) bool { return r < '0' || r > '9' }) {
		return "", false
	}
	if rest, dialled := strings.CutPrefix(digits, "00"); dialled && !international {
		digits, international = rest, true
	}
	national, hasCode := strings.CutPrefix(digits, "84")
	national, hasZero := strings.CutPrefix(national, "0")
	switch {
	case (hasCode || hasZero) && (len(national) == 9 || len(national) == 10) && national[0] != '0':
		return "+84" + national, true
	case international && !hasCode && !hasZero && len(digits) >= 8 && len(digits) <= 15:
		return "+" + digits, true
	}
	return "", false
}

// dropSeparator also drops the marks of direction that a phone puts around a number which is copied.
func dropSeparator(r rune) rune {
	if r == '.' || r == '(' || r == ')' || unicode.In(r, unicode.White_Space, unicode.Pd, unicode.Cf) {
		return -1
	}
	return r
}
