package index

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// fold drops what staff do not type reliably: letter case, accents and spacing.
func fold(text string) string {
	plain := strings.Map(func(r rune) rune {
		switch r = unicode.ToLower(r); {
		case unicode.Is(unicode.Mn, r), r == 0:
			return -1
		case r == 'đ':
			return 'd'
		}
		return r
	}, norm.NFKD.String(text))
	return strings.Join(strings.Fields(plain), " ")
}

// searchText puts a key and a label each between line breaks, which no folded text holds.
func searchText(key, label string) string { return "\n" + fold(key) + "\n" + fold(label) + "\n" }

// A Search finds runs as staff type them. A run need match only one way. The zero Search matches everything.
type Search struct {
	// Text is any part of a key or a label.
	Text string
	// Whole wants all of a key or label, with or without its leading #, rather than any part.
	Whole bool
	// Codes also takes Text for all of a SKU or of a slip's number.
	Codes bool
	// Contact is a buyer's phone number or email address, as contact.Parse gives it.
	Contact string
}

// parts lists the texts of which a run's column `search` must hold one, unless it has one of the terms.
func (s Search) parts() []string {
	text := fold(s.Text)
	switch bare := strings.TrimPrefix(text, "#"); {
	case text == "", s.Whole && bare == "": // an empty name must not match every run that has no label
		return nil
	case s.Whole:
		return []string{"\n" + bare + "\n", "\n#" + bare + "\n"}
	}
	return []string{text}
}

func (s Search) addTo(c *conditions, key termKey) {
	var ways conditions
	for _, part := range s.parts() {
		ways.add("instr(runs.search, ?)", part)
	}
	for _, term := range s.terms(key) {
		ways.add("instr(runs.terms, ?)", term)
	}
	if len(ways.terms) > 0 {
		c.add("("+strings.Join(ways.terms, " OR ")+")", ways.args...)
	} else if s.Whole {
		c.add("FALSE")
	}
}

// Mentions reports whether text, as staff type it, is part of a key or a label.
func Mentions(key, label, text string) bool {
	return strings.Contains(searchText(key, label), fold(text))
}
