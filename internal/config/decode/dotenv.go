package decode

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

var (
	assignment   = regexp.MustCompile(`^\s*(?:export\s+)?([\w.]+)\s*=(.*)$`)
	singleQuoted = regexp.MustCompile(`^'((?:\\'|[^'])*)'[\s\x{a0}]*(?:#.*)?$`)
	doubleQuoted = regexp.MustCompile(`^"([^"\\]*)"[\s\x{a0}]*(?:#.*)?$`)
	comment      = regexp.MustCompile(`[\s\x{a0}]#.*`)
	// substitution matches what a shell or Docker Compose, reading the same file, would replace: $NAME and \$.
	substitution = regexp.MustCompile(`\\\$|\$\(?\{?[A-Z0-9_]`)
)

// readDotenv reads the variables of a .env, if there is one. It returns false if the file cannot be read.
func (d *Decoder) readDotenv(path string) bool {
	d.dotenv = map[string]variable{}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return true
	}
	text, ok := d.readText(path)
	for i, line := range strings.Split(text, "\n") {
		at := Position{path, i + 1}
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		parts := assignment.FindStringSubmatch(line)
		if parts == nil {
			d.Problems.Add(at, "this line is not NAME=value", "keep each value on one line, and begin a comment with #")
			continue
		}
		v := variable{at: at}
		v.value, v.invalid = dotenvValue(parts[2])
		if earlier, set := d.dotenv[parts[1]]; set && earlier.value != v.value {
			v.invalid = &ValueError{fmt.Sprintf("has another value on line %d", earlier.at.Line), "keep one of the two"}
		}
		d.dotenv[parts[1]] = v
	}
	return ok
}

// dotenvValue cuts the quotes and the comment off a value. It changes nothing inside the value, and refuses one
// that other readers of .env files would change.
func dotenvValue(written string) (string, *ValueError) {
	trimmed := strings.TrimSpace(written)
	if strings.IndexAny(trimmed, curlyQuotes) == 0 {
		return "", &ValueError{"is in curly quotes", curlyHint}
	}
	if parts := singleQuoted.FindStringSubmatch(trimmed); parts != nil {
		return parts[1], nil
	}
	if parts := doubleQuoted.FindStringSubmatch(trimmed); parts != nil && !substitution.MatchString(parts[1]) {
		return parts[1], nil
	}
	bare := strings.TrimSpace(comment.ReplaceAllString(written, ""))
	if strings.IndexAny(bare, `'"`) != 0 && !substitution.MatchString(bare) {
		return bare, nil
	}
	return "", &ValueError{
		`has a $, \ or quote that can be read in two ways`,
		"put the value in single quotes, inside which every character stands for itself",
	}
}
