package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
)

const (
	curlyQuotes = "“”‘’„"
	curlyHint   = `type ' or " in their place; word processors and chat apps bend quotes`
)

// slips are the usual reasons why a line is not YAML, the likeliest first.
var slips = []struct {
	pattern *regexp.Regexp
	mistake
}{
	{regexp.MustCompile(`^ *\t`), mistake{"this line is indented with a tab", "indent with spaces"}},
	{regexp.MustCompile(`(^ *|:)[\x{a0}\x{3000}]`), mistake{"this line has non-breaking spaces", spaceHint}},
	{regexp.MustCompile("^```"), mistake{"this line is a Markdown fence", "remove it, and the one at the other end"}},
	{regexp.MustCompile(`^[^']*[:,\[-] *"(?:[^"\\]|\\[^(])*\\\(`), mistake{
		`\( cannot stand inside double quotes`, `use single quotes: '/orders/\(.id)'`}},
	{regexp.MustCompile(`[:,\[-] *[` + curlyQuotes + `]|^[^"']*["'][^"']*[` + curlyQuotes + `][^"']*$`), mistake{
		"this line has curly quotes", curlyHint}},
	{regexp.MustCompile(`[\[{](?:[^"']|"[^"]*"|'[^']*')*\$\{`), mistake{
		"${...} needs quotes inside { } or [ ]", `write "${NAME}"`}},
}

const spaceHint = "they come with text copied from a web page; type ordinary spaces"

// syntaxProblem explains a parser's error without showing the line, which may hold a secret.
func syntaxProblem(path, text string, err error) Problem {
	problem := Problem{
		File: path, Message: "this is not valid YAML",
		Hint: "check the indentation, and put single quotes around a value that holds any of : # , [ ] { }",
	}
	var syntax yaml.Error
	if !errors.As(err, &syntax) || syntax.GetToken() == nil {
		return problem
	}
	lines := strings.Split(text, "\n")
	problem.Line = min(max(syntax.GetToken().Position.Line, 1), len(lines))
	for _, slip := range slips {
		if slip.pattern.MatchString(lines[problem.Line-1]) {
			problem.Message, problem.Hint = slip.cause, slip.hint
			return problem
		}
	}
	problem.Message += ": " + quotedText.ReplaceAllString(syntax.GetMessage(), "")
	return problem
}

var quotedText = regexp.MustCompile(`(?s):? "..+"`)

// nearest returns the name that word is probably a slip for, or "".
func nearest(word string, names []string) string {
	const longest = 128 // twice the longest name; the distance takes quadratic time
	if len(word) > longest {
		return ""
	}
	word = strings.ToLower(strings.TrimSpace(word))
	best, least := "", min(len(word)/3, 2)+1
	for _, name := range names {
		distance := levenshtein.ComputeDistance(word, strings.ToLower(name))
		if distance == 2 && slices.Equal(letters(word), letters(name)) {
			distance = 1 // two letters swapped
		}
		if distance < least {
			best, least = name, distance
		}
	}
	return best
}

func letters(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }

// suggest is the hint for a word that is none of names.
func suggest(word string, names []string) string {
	const mostShown = 40
	switch near := nearest(word, names); {
	case near != "":
		return "did you mean `" + near + "`?"
	case len(names) == 0:
		return "none is defined yet"
	case len(names) > mostShown:
		return "choose from: " + strings.Join(names[:mostShown], ", ") + ", ..."
	}
	return "choose from: " + strings.Join(names, ", ")
}
