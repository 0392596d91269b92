package decode

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// reference matches ${NAME}, ${NAME:-default}, the escape $${, and any other ${, which is a mistake.
var reference = regexp.MustCompile(`\$\$\{|\$\{(?:([A-Za-z_]\w*)(:-[^{}]*)?\})?`)

// variable is a value from the environment or from .env.
type variable struct {
	value string
	at    Position // zero for the environment
	// invalid says why its line of .env cannot be trusted. It is reported only if the config uses the variable.
	invalid *ValueError
}

func (d *Decoder) lookup(name string) (variable, bool) {
	if value, set := os.LookupEnv(name); set {
		return variable{value: value}, true
	}
	v, set := d.dotenv[name]
	return v, set
}

// expand replaces the references in a scalar. A variable's value is not expanded again.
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
		case v.invalid != nil:
			d.reject(v.at, name, *v.invalid)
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
	if text != e.Value.Text && d.Document.root != nil {
		d.Document.expanded[e.Value] = text
	}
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
