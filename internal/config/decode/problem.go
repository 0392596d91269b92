package decode

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/phrase"
)

// Problem is one thing to correct in a config file. Line is zero when it concerns the whole file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// String gives "FILE:LINE: cause", with the hint indented below.
func (p Problem) String() string {
	text := fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
	if p.Line == 0 {
		text = p.File + ": " + p.Message
	}
	if p.Hint != "" {
		text += "\n    hint: " + p.Hint
	}
	return text
}

// Problems is the error that lists everything wrong with a config.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Add appends a problem.
func (ps *Problems) Add(at Position, message, hint string) {
	*ps = append(*ps, Problem{at.File, at.Line, message, hint})
}

// Sorted orders the problems by file and line. It drops the repeats that come from a template or an anchor being used many times.
func (ps Problems) Sorted() Problems {
	slices.SortFunc(ps, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Message, b.Message), cmp.Compare(a.Hint, b.Hint))
	})
	return slices.CompactFunc(ps, func(a, b Problem) bool {
		return a.File == b.File && a.Line == b.Line && a.Message == b.Message
	})
}

// ValueError is what is wrong with a value. Its Cause continues a sentence that begins with the value,
// and quotes none of it, since it may be a secret.
type ValueError struct{ Cause, Hint string }

func (m ValueError) Error() string { return m.Cause }

// Invalid returns a ValueError.
func Invalid(cause, hint string) error { return ValueError{cause, hint} }

// Say gives a text of package phrase in the terminal's language.
func Say(id string, pairs ...any) string { return phrase.New(id, pairs...).In(language()) }

func language() string { return phrase.Locale(os.Getenv) }
