package firsthour

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/manual"
)

// elsewhere has the manual's commands that are not run here, each with the test that covers it or the reason why none does.
var elsewhere = map[string]string{
	`^motlan (serve|drill)\b`:                "the guides run both, and test/e2e a writer with --admin",
	`^(motlan|go run ./cmd/motlan) demo\b`:   "test/e2e runs the demo, and test/deploy runs it with --exit",
	`^motlan restore \S+ --shop`:             "needs a second installation; test/e2e moves a shop",
	`^motlan try FLOW ton-kho.xlsx`:          "test/poll tries a polled file",
	`^(go install ./cmd/motlan|cd ~)$`:       "test/deploy installs from a git URL",
	`^make release\b`:                        "test/deploy builds the release for its own processor",
	`^sudo `:                                 "needs root and systemd; test/deploy installs the .deb with dpkg, and checks the unit",
	`^(nats |go install \S+/natscli/)`:       "test/deploy runs each nats command as printed",
	`docker |deploy/config/|EXAMPLE_SECRET`:  "needs Docker; test/deploy does the like, and docs/testing.md says what it leaves untried",
	`^export NATS_`:                          "only sets variables, for the Compose stack",
	`^(go test|make (bench|chaos)|\.ci/run)`: "runs tests or benchmarks",
}

func leftOut(command string) bool {
	for pattern := range elsewhere {
		if regexp.MustCompile(pattern).MatchString(command) {
			return true
		}
	}
	return false
}

// A quote is a command as a page has it: on a line of an sh block, or in a sentence or a table.
type quote struct {
	page, text string
	inSentence bool
}

var (
	anyBlock = regexp.MustCompile("(?s)```(\\w*)[^\n]*\n(.*?)```")
	mention  = regexp.MustCompile("`(motlan [^`…]+)`")
)

// commandsOfTheManual leaves out the blocks of the pages that a reader follows.
func commandsOfTheManual(t *testing.T) (all []quote) {
	seen := map[string]bool{}
	for _, path := range manual.Pages(t) {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		text, page := strings.ReplaceAll(string(data), "\r\n", "\n"), strings.TrimPrefix(path, manual.Root+"/")
		name := strings.TrimPrefix(page, "docs/")
		if name != ownAPI && !slices.Contains(guides, name) {
			for _, parts := range anyBlock.FindAllStringSubmatch(text, -1) {
				require.NotContains(t, []string{"console", "bash", "shell"}, parts[1], "%s: only an sh block would be run", page)
				if parts[1] == "sh" {
					for _, command := range commandsOf(parts[2]) {
						all = append(all, quote{page: page, text: command})
					}
				}
			}
		}
		for _, parts := range mention.FindAllStringSubmatch(anyBlock.ReplaceAllString(text, ""), -1) {
			if command := strings.Join(strings.Fields(parts[1]), " "); !seen[command] {
				seen[command] = true
				all = append(all, quote{page: page, text: command, inSentence: true})
			}
		}
	}
	return all
}

const wrongUsage = 2

// A sentence may name a command without its arguments, as in "motlan replay", if some page has it in full.
func TestEveryCommandInTheManualRuns(t *testing.T) {
	s := openShop(t)
	var ran, named []string
	for _, command := range commandsOfTheManual(t) {
		if leftOut(command.text) {
			continue
		}
		if !s.hasToolsFor(command.text) {
			t.Skip("the commands that follow may need this one")
		}
		typed, code, output := s.enter(command.text)
		t.Logf("%s: %s: exit %d", command.page, typed, code)
		if command.inSentence && code == wrongUsage {
			named = append(named, typed)
		} else if assert.Zero(t, code, "%s: %s\n%s\nGive it a scene, or list it under elsewhere.", command.page, typed, output) {
			ran = append(ran, typed)
		}
	}
	require.NotEmpty(t, ran)
	for _, part := range named {
		assert.True(t, slices.ContainsFunc(ran, func(whole string) bool { return hasWords(whole, part) }), "no page has this in full: %s", part)
	}
}

func hasWords(whole, part string) bool {
	words := strings.Fields(whole)
	return !slices.ContainsFunc(strings.Fields(part), func(word string) bool { return !slices.Contains(words, word) })
}
