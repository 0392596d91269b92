package decode

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"
)

var (
	// reference matches ${NAME}, ${NAME:-default}, the escape $${, and any other ${, which is a slip.
	reference  = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_]\w*)(:-[^{}]*)?\})?`)
	assignment = regexp.MustCompile(`^\s*(?:export\s+)?([\w.]+)\s*=(.*)$`)
)

// variable is a value from the environment or from .env.
type variable struct {
	value string
	at    Position    // zero for the environment
	doubt *ValueError // why its line cannot be trusted, which matters only if the config uses it
}

// readDotenv reads line by line, because godotenv's errors have no line and quote the rest of the file.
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
		v.value, v.doubt = dotenvValue(parts[2])
		if earlier, set := d.dotenv[parts[1]]; set && earlier.value != v.value {
			v.doubt = &ValueError{fmt.Sprintf("has another value on line %d", earlier.at.Line), "keep one of the two"}
		}
		d.dotenv[parts[1]] = v
	}
	return ok
}

// dotenvValue accepts only a value that reads as it is written. Unasked, godotenv
// cuts $WORD out of a password, drops backslashes, and takes a lone comment for the value.
func dotenvValue(written string) (string, *ValueError) {
	const hint = "put the value in single quotes, inside which every character stands for itself"
	trimmed := strings.TrimSpace(written)
	if strings.IndexAny(trimmed, curlyQuotes) == 0 {
		return "", &ValueError{"is in curly quotes", curlyHint}
	}
	if strings.HasPrefix(trimmed, "#") && trimmed != written {
		return "", nil
	}
	values, err := godotenv.Unmarshal("V=" + trimmed)
	value := values["V"]
	for _, mark := range []string{"", "'", `"`} {
		rest, found := strings.CutPrefix(trimmed, mark+value+mark)
		if err == nil && found && (rest == "" || strings.HasPrefix(strings.TrimSpace(rest), "#")) {
			return value, nil
		}
	}
	return "", &ValueError{`has a $, \ or quote that can be read in two ways`, hint}
}

func (d *Decoder) lookup(name string) (variable, bool) {
	if value, set := os.LookupEnv(name); set {
		return variable{value: value}, true
	}
	v, set := d.dotenv[name]
	return v, set
}

// expand replaces the references in a scalar. What they bring in is not searched for more.
func (d *Decoder) expand(e Entry) (string, bool) {
	known := len(d.Problems)
	text := reference.ReplaceAllStringFunc(e.Value.Text, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		name, fallback := parts[1], parts[2]
		switch v, set := d.lookup(name); {
		case match == "$${":
			return "${"
		case name == "":
			d.Problems.Add(e.Position, fmt.Sprintf("`%s` has a ${ that begins no variable", e.Key),
				"write ${NAME} or ${NAME:-default}; $${ stands for the two characters themselves")
		case v.doubt != nil:
			d.reject(v.at, name, *v.doubt)
		case v.value == "" && fallback != "":
			return strings.TrimPrefix(fallback, ":-")
		case !set:
			hint := fmt.Sprintf("add %s=... to the .env beside the config, or to the environment", name)
			if near := Nearest(name, slices.Sorted(maps.Keys(d.dotenv))); near != "" {
				hint += "; .env has " + near
			}
			d.Problems.Add(e.Position, "the variable "+name+" is not set", hint)
		default:
			return v.value
		}
		return ""
	})
	return text, len(d.Problems) == known
}

// variablesIn returns the variables that a scalar uses and that are set, by name.
func (d *Decoder) variablesIn(n *Node) map[string]variable {
	used := map[string]variable{}
	for _, parts := range reference.FindAllStringSubmatch(n.Text, -1) {
		if v, set := d.lookup(parts[1]); set {
			used[parts[1]] = v
		}
	}
	return used
}

// origins says where a scalar's variables were set, to end a message with.
func (d *Decoder) origins(n *Node) (text string) {
	used := d.variablesIn(n)
	for _, name := range slices.Sorted(maps.Keys(used)) {
		origin := "the environment"
		if at := used[name].at; at.Line > 0 {
			origin = at.String()
		}
		text += fmt.Sprintf(" (%s comes from %s)", name, origin)
	}
	return text
}

// Variables gives, by name, the values of the variables that are used anywhere in n, which may be nil.
func (d *Decoder) Variables(n *Node) map[string]string {
	values := map[string]string{}
	n.Each(func(n *Node) {
		for name, v := range d.variablesIn(n) {
			values[name] = v.value
		}
	})
	return values
}
