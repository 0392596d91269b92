package mask

import (
	"regexp"
	"strings"
	"unicode"
)

const (
	maxCode       = 80
	maxTitle      = 300
	maxStateWords = 5
	// phoneDigits is the length of a phone without its 0 or its country's code, and of an old ID card's number.
	phoneDigits = 9
	idDigits    = 12
)

var (
	number      = regexp.MustCompile(`^-?\d[\d.,]{0,24}( ?(đ|₫|%|VND))?$`)
	smallAmount = regexp.MustCompile(`^\d{1,8}(\.\d{1,4})?$`)
	barcode     = regexp.MustCompile(`^\d{12,14}$`)
	epoch       = regexp.MustCompile(`^(1\d{9}(\d{3})?(\.\d+)?|20\d{6}(\d{6})?)$`)
	date        = regexp.MustCompile(`^(` + day + `|\d\d:\d\d)[\d:.TZ +/-]{0,25}$`)
	dated       = regexp.MustCompile(`^` + day + `\b`)
	email       = regexp.MustCompile(`[\pL\pN._%+-]+@[\pL\pN-]+(\.[\pL\pN-]+)+`)
	// digitGroups is a number as people type it, such as (+84) 903 11.22.33.
	digitGroups = regexp.MustCompile(`\+?\d+(?:[ .()+_\x{a0}-]{1,3}\d+)*`)
	digitGroup  = regexp.MustCompile(`\+?\d+`)
	// phone is over digits alone: a Vietnamese mobile or landline, or any number with a plus.
	phone = regexp.MustCompile(`^((0|(\+|00)?840?)([35789]\d{8}|2\d{9})|\+\d{8,14})$`)
	// citizenID begins with a province, from 001 to 096, and a digit for sex and century.
	citizenID = regexp.MustCompile(`^0(0[1-9]|[1-8]\d|9[0-6])[0-3]\d{8}$`)
	// A random id may hold ten digits in a row by chance.
	randomID = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,}`)
)

const day = `(?:\d{4}[/-]\d\d?[/-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{4})`

// A span is a range of bytes in a text.
type span struct{ start, end int }

// contactsIn finds the emails, phones and ID numbers in text, and any other number that also accepts.
func contactsIn(text string, also func(digits string) bool) (found []span) {
	if strings.Contains(text, "@") {
		for _, match := range email.FindAllStringIndex(text, -1) {
			found = append(found, span{match[0], match[1]})
		}
	}
	if countDigits(text) < minPrivateDigits {
		return found
	}
	text = randomID.ReplaceAllStringFunc(text, func(id string) string { return strings.Repeat("x", len(id)) })
	for _, run := range digitGroups.FindAllStringIndex(text, -1) {
		groups := digitGroup.FindAllStringIndex(text[run[0]:run[1]], -1)
		for i, first := range groups {
			start, digits := run[0]+first[0], ""
			isDate := dated.MatchString(text[start:min(start+11, len(text))])
			for _, last := range groups[i:] {
				if digits += text[run[0]+last[0] : run[0]+last[1]]; len(digits) > 20 {
					break
				}
				if !isDate && (phone.MatchString(digits) || citizenID.MatchString(digits)) || also != nil && also(digits) {
					found = append(found, span{start, run[0] + last[1]})
				}
			}
		}
	}
	return found
}

func hasContact(text string) bool {
	if countDigits(text) == len(text) { // most ids, which need no search
		return phone.MatchString(text) || citizenID.MatchString(text)
	}
	return len(contactsIn(text, nil)) > 0
}

// IsCode reports whether text may be an id, where its field says that it is one.
func IsCode(text string) bool {
	switch prefix, rest, spaced := strings.Cut(text, " "); {
	case text == "", len(text) > maxCode, strings.ContainsAny(text, "\t\n@,\"%?"):
		return false
	case spaced && (prefix != strings.ToUpper(prefix) || !hasDigit(rest) || strings.Contains(rest, " ")): // unlike "DH 1001"
		return false
	case !hasDigit(text) && !isASCII(text):
		return false
	}
	return !hasContact(text) && !isName(text)
}

// IsOrderNumber reports whether text is an id by its shape alone.
func IsOrderNumber(text string) bool {
	return hasDigit(text) && !strings.Contains(text, " ") && IsCode(text) && !mayBePersonalNumber(text)
}

// mayBePersonalNumber reports whether text is as long as a phone without its 0, or as an ID card's number.
func mayBePersonalNumber(text string) bool {
	digits := countDigits(text)
	return digits == len(text) && (digits == phoneDigits || digits == idDigits)
}

// isSmallNumber reports whether a word is a count or an amount, with its unit if it has one.
func isSmallNumber(word string) bool {
	unit := strings.TrimLeft(word, "0123456789")
	return len(unit) <= 3 && len(unit) < len(word) && countDigits(word) < phoneDigits
}

// familyNames are the commonest of Vietnam, without those that also begin ordinary phrases.
var familyNames = termsOf(`nguyen tran le pham huynh hoang phan vu vo bui ngo duong truong ly trinh`)

// isName reports whether text begins as a Vietnamese name does.
func isName(text string) bool {
	if !strings.ContainsFunc(text, unicode.IsLetter) {
		return false
	}
	words := nameWords(text)
	return len(words) > 1 && familyNames[words[0]] && (len(words) > 2 || !hasDigit(text))
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func countDigits(text string) (count int) {
	for i := range len(text) {
		if '0' <= text[i] && text[i] <= '9' {
			count++
		}
	}
	return count
}
