package decode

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
	curlyHint   = `type ' or " in their place; word processors and chat apps change straight quotes to curly ones`
)

// commonMistakes are the usual reasons why a line is not YAML, the likeliest first.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	ValueError
}{
	{regexp.MustCompile(`^ *\t`), ValueError{"this line is indented with a tab", "indent with spaces"}},
	{regexp.MustCompile(`(^ *|:)[\x{a0}\x{3000}]`), ValueError{"this line has non-breaking spaces", spaceHint}},
	{regexp.MustCompile("^```"), ValueError{"this line is a Markdown fence", "remove it, and the one at the other end"}},
	{regexp.MustCompile(`^[^']*[:,\[-] *"(?:[^"\\]|\\[^(])*\\\(`), ValueError{
		`\( cannot stand inside double quotes`, `use single quotes: '/orders/\(.id)'`}},
	{regexp.MustCompile(`[:,\[-] *[` + curlyQuotes + `]|^[^"']*["'][^"']*[` + curlyQuotes + `][^"']*$`), ValueError{
		"this line has curly quotes", curlyHint}},
	{regexp.MustCompile(`[\[{](?:[^"']|"[^"]*"|'[^']*')*\$\{`), ValueError{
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
	for _, mistake := range commonMistakes {
		if mistake.pattern.MatchString(lines[problem.Line-1]) {
			problem.Message, problem.Hint = mistake.Cause, mistake.Hint
			return problem
		}
	}
	problem.Message += ": " + quotedText.ReplaceAllString(syntax.GetMessage(), "")
	return problem
}

var quotedText = regexp.MustCompile(`(?s):? "..+"`)

// Nearest returns the name that word is probably a typo of, or "".
func Nearest(word string, names []string) string {
	const longest = 128 // twice the longest name; the distance takes quadratic time
	if len(word) > longest {
		return ""
	}
	word = strings.ToLower(strings.TrimSpace(word))
	best, least := "", min(len(word)/3, 2)+1
	for _, name := range names {
		if distance := typos(word, strings.ToLower(name)); distance < least {
			best, least = name, distance
		}
	}
	return best
}

// OneTypo reports whether two words differ by one letter, or by two letters swapped.
func OneTypo(a, b string) bool { return typos(a, b) == 1 }

// typos is the edit distance, with two swapped letters counted as one.
func typos(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && slices.Equal(letters(a), letters(b)) {
		return 1
	}
	return distance
}

func letters(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }

// Suggest is the hint for a word that is none of names.
func Suggest(word string, names []string) string {
	const mostShown = 40
	switch near := Nearest(word, names); {
	case near != "":
		return "did you mean `" + near + "`?"
	case len(names) == 0:
		return "none is defined yet"
	case len(names) > mostShown:
		return "choose from: " + strings.Join(names[:mostShown], ", ") + ", ..."
	}
	return "choose from: " + strings.Join(names, ", ")
}
