package firsthour

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const ownAPI = "own-api.md"

var block = regexp.MustCompile("(?s)```(\\w+) ?([^\n]*)\n(.*?)\n```")

// A reader follows a page. Its console and sh blocks are run, its json blocks are saved, and its text blocks must be on
// the warehouse's screen.
type reader struct {
	*user
	screens map[string]func() string // by command
	// entered points a new folder's config at stand-ins and free ports.
	entered func()
	// addToConfig takes a block that is headed "yaml motlan.yaml".
	addToConfig func(text string)
	// printedByScript judges what an sh block printed.
	printedByScript func(printed string)
}

func (r *reader) follow(page string) {
	text, err := os.ReadFile("../../docs/" + page)
	require.NoError(r, err)
	r.screens = map[string]func() string{}
	for _, parts := range block.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
		switch kind, name, body := parts[1], parts[2], parts[3]; {
		case kind == "json":
			r.write(name, body)
		case kind == "yaml" && name == "motlan.yaml":
			r.addToConfig(body)
		case kind == "text":
			r.await(r.screens["motlan demo --warehouse"], strings.Split(body, "\n")...)
		case kind == "sh":
			if script := strings.Join(slices.DeleteFunc(commandsOf(body), leftOut), "\n"); script != "" && r.hasToolsFor(script) {
				code, printed := r.script(r.dir, r.ports.Replace(script))
				require.Zero(r, code, "%s\n%s", script, printed)
				r.printedByScript(printed)
			}
		case kind == "console":
			for _, exchange := range strings.Split("\n"+body, "\n$ ")[1:] {
				lines := strings.Split(exchange, "\n")
				r.enter(lines[0], lines[1:])
			}
		}
	}
}

func (r *reader) enter(command string, shown []string) {
	switch {
	case strings.HasPrefix(command, "cd "):
		r.dir = filepath.Join(r.dir, strings.TrimPrefix(command, "cd "))
		r.entered()
	case command == "motlan serve", command == "motlan demo --warehouse":
		r.screens[command] = r.terminal(command)
		r.await(r.screens[command], shown...)
	case strings.HasPrefix(command, "motlan runs"): // a person types it later than a test does
		r.await(func() string { _, printed := r.attempt(command); return printed }, shown...)
	default:
		r.shows(r, r.run(0, command), shown)
	}
}

func TestThePageOnYourOwnAPIWorksAsShown(t *testing.T) {
	u := newUser(t)
	r := &reader{user: u, entered: u.movePorts}
	r.follow(ownAPI)
	slips := regexp.MustCompile(`(?m)^slip \S+ for order \d+`).FindAllString(r.screens["motlan demo --warehouse"](), -1)
	require.Equal(t, []string{"slip PK-1 for order 999000000000001", "slip PK-2 for order 999000000000002"}, slips)
}
