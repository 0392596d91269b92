package firsthour

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var block = regexp.MustCompile("(?s)```(console|json|text) ?([^\n]*)\n(.*?)\n```")

// A page's console blocks are run, its json blocks are saved, and its text blocks must be on the warehouse's screen.
func TestThePagesWorkAsShown(t *testing.T) {
	for _, page := range []string{"getting-started.md", "vi/bat-dau.md"} {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile("../../docs/" + page)
			require.NoError(t, err)
			u := newUser(t)
			screens := map[string]func() string{}
			for _, parts := range block.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
				switch kind, name, body := parts[1], parts[2], parts[3]; kind {
				case "json":
					u.write(name, body)
				case "text":
					u.await(screens["motlan demo --warehouse"], strings.Split(body, "\n")...)
				default:
					for _, exchange := range strings.Split("\n"+body, "\n$ ")[1:] {
						lines := strings.Split(exchange, "\n")
						u.follow(lines[0], lines[1:], screens)
					}
				}
			}
			slips := regexp.MustCompile(`(?m)^slip \S+ for order \d+`).FindAllString(screens["motlan demo --warehouse"](), -1)
			require.Equal(t, []string{"slip PK-1 for order 999000000000001", "slip PK-2 for order 999000000000002"}, slips)
		})
	}
}

func (u *user) follow(command string, shown []string, screens map[string]func() string) {
	switch {
	case strings.HasPrefix(command, "cd "):
		u.dir = filepath.Join(u.dir, strings.TrimPrefix(command, "cd "))
		u.movePorts()
	case command == "motlan serve", command == "motlan demo --warehouse":
		screens[command] = u.terminal(command)
		u.await(screens[command], shown...)
	case strings.HasPrefix(command, "motlan runs"): // a person types it later than a test does
		u.await(func() string { _, printed := u.attempt(command); return printed }, shown...)
	default:
		u.shows(u, u.run(0, command), shown)
	}
}
