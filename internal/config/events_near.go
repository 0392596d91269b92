package config

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/motlan/motlan/internal/config/decode"
)

// nearestEvent returns the platform's event of which name is a near miss, or "" if name may be real.
func (p *Platform) nearestEvent(name string) string {
	const longest = 128 // the distance takes quadratic time
	known, typed := p.Events, eventWords(name)
	if HasEvent(known, name) || len(name) > longest || len(typed) == 0 {
		return ""
	}
	for i, word := range typed {
		if p.CreateEventWord != "" && stem(word) == stem("create") {
			typed[i] = p.CreateEventWord
		}
	}
	for _, near := range []func(typed, known []string) bool{sameLetters, sameStems, misspelled, truncated} {
		for _, event := range known {
			if near(typed, eventWords(event)) {
				return event
			}
		}
	}
	return ""
}

// IsCreateEvent reports whether an event's name says that its record is new, as orders/create and OrderCreated do.
func (p *Platform) IsCreateEvent(event string) bool {
	words := eventWords(wordStart.ReplaceAllString(event, "$1 $2"))
	return p.CreateEventWord == "" && slices.ContainsFunc(words, func(word string) bool {
		return stem(word) == stem("create") || word == "new" || word == "add" || word == "added"
	})
}

var wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// eventWords drops the separators, and a final number such as the retailer's id in order.update.500123.
func eventWords(name string) []string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if last := len(words) - 1; last > 0 && strings.Trim(words[last], digits) == "" {
		return words[:last]
	}
	return words
}

const digits = "0123456789"

func sameLetters(typed, known []string) bool {
	return strings.Join(typed, "") == strings.Join(known, "")
}

func sameStems(typed, known []string) bool {
	return slices.EqualFunc(typed, known, func(a, b string) bool { return stem(a) == stem(b) })
}

// misspelled allows one typo in each word. Real events differ by more, as opened and reopened do, or by a digit.
func misspelled(typed, known []string) bool {
	return slices.EqualFunc(typed, known, func(a, b string) bool {
		return stem(a) == stem(b) || !strings.ContainsAny(a+b, digits) && (decode.OneTypo(a, b) || decode.OneTypo(stem(a), stem(b)))
	})
}

// truncated notices `orders` for orders/create, and `im.message.receive` for im.message.receive_v1.
func truncated(typed, known []string) bool {
	return len(typed) < len(known) && sameStems(typed, known[:len(typed)])
}

// stem drops the endings in which platforms differ: order and orders, create and created, canceled and cancelled.
func stem(word string) string {
	if word == "paid" {
		return "pay"
	}
	for _, ending := range []string{"s", "d", "e", "l", "l"} {
		if len(word) > 3 {
			word = strings.TrimSuffix(word, ending)
		}
	}
	return word
}
