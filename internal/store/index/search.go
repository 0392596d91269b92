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

// A Search finds keys and labels as staff type them. The zero Search matches everything.
type Search struct {
	Text string
	// Whole wants all of a key or label, with or without its leading #, rather than any part.
	Whole bool
}

func (s Search) addTo(c *conditions) {
	text := fold(s.Text)
	switch bare := strings.TrimPrefix(text, "#"); {
	case s.Whole && bare == "": // an empty name must not match every run that has no label
		c.add("FALSE")
	case s.Whole:
		c.add("(instr(search, ?) OR instr(search, ?))", "\n"+bare+"\n", "\n#"+bare+"\n")
	case text != "":
		c.add("instr(search, ?)", text)
	}
}

// Mentions reports whether text, as staff type it, is part of a key or a label.
func Mentions(key, label, text string) bool {
	return strings.Contains(searchText(key, label), fold(text))
}
