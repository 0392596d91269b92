package config

import (
	"fmt"

	"github.com/motlan/motlan/internal/phrase"
)

type position struct {
	file string
	line int
}

func (p position) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

// place is where one field of the Config came from. A field left out has its parent's position and no value.
type place struct {
	entry
	// broken means that a problem already explains this field, so that any other would only be its echo.
	broken bool
}

// places is keyed by the address of a field, a list's element, or a struct.
type places map[any]*place

func (ps places) written(field any) bool { return ps[field].value != nil }

// sound reports whether the fields hold what the user meant, so that a check may rely on them.
func (ps places) sound(fields ...any) bool {
	for _, field := range fields {
		if ps[field].broken {
			return false
		}
	}
	return true
}

// quote gives a field's text as the file has it, so never the value of a ${VARIABLE}.
func (ps places) quote(field any) string { return ps[field].value.quote() }

// quotePart quotes something read from a field, unless a variable may have brought it.
func (ps places) quotePart(field any, part string) string {
	if reference.MatchString(ps[field].value.text) {
		return ps.quote(field)
	}
	return quote(part)
}

// refuse reports a problem with a field, unless one is known.
func (l *loader) refuse(field any, message, hint string) {
	if at := l.places[field]; !at.broken {
		at.broken = true
		l.problems.add(at.position, message, hint)
	}
}

func (l *loader) warn(field any, message, hint string) {
	l.config.Warnings.add(l.places[field].position, message, hint)
}

// say words a text of package phrase for whoever reads the problems.
func (l *loader) say(id string, pairs ...any) string { return phrase.New(id, pairs...).In(l.language) }
