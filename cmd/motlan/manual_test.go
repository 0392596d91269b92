package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fenced = regexp.MustCompile("(?s)```[^\n]*\n(.*?)```")
	// typed finds a command in a block, up to a comment, a pipe, a redirection or the end of what encloses it.
	typed     = regexp.MustCompile(`(?m)(?:^ *|\$ |\$\(|&& |cmd/|console |-u motlan )motlan ((?:"[^"\n]*"|'[^'\n]*'|[^#|>&)'"\n])+)`)
	mention   = regexp.MustCompile("`(?:docker compose exec console )?motlan ([^`…]+)`")
	lowerCase = regexp.MustCompile(`^[a-z]+$`)
	word      = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
)

// wholeTree has the commands that cobra adds only when it runs.
func wholeTree() *cobra.Command {
	root := rootCommand()
	root.InitDefaultCompletionCmd()
	return root
}

// parse does all that cobra does before it runs a command.
func parse(line string) error {
	cmd, rest, err := wholeTree().Find(word.FindAllString(line, -1))
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	if err := cmd.ValidateArgs(cmd.Flags().Args()); err != nil {
		return err
	}
	return cmd.ValidateRequiredFlags()
}

// find is for a command that a sentence names, perhaps without its arguments and its flags' values.
func find(line string) error {
	words := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(line))
	cmd, rest, err := wholeTree().Find(words)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	for _, arg := range rest {
		if name, isFlag := strings.CutPrefix(arg, "--"); isFlag && cmd.Flag(name) == nil {
			return fmt.Errorf("%s has no %s", cmd.CommandPath(), arg)
		}
	}
	// A word in lower case must be a subcommand, if the command takes no argument. Any other stands for one.
	if cmd.HasSubCommands() && len(rest) > 0 && lowerCase.MatchString(rest[0]) {
		return cmd.ValidateArgs(rest[:1])
	}
	return nil
}

func TestEveryCommandInTheManualParses(t *testing.T) {
	var typedLines, mentions int
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/vi/*.md", "examples/*.md", "examples/*/*.md", "test/bench/*.md"} {
		pages, err := filepath.Glob("../../" + pattern)
		require.NoError(t, err)
		for _, page := range pages {
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			for _, block := range fenced.FindAllStringSubmatch(string(text), -1) {
				for _, line := range typed.FindAllStringSubmatch(block[1], -1) {
					assert.NoError(t, parse(line[1]), "%s: motlan %s", page, line[1])
					typedLines++
				}
			}
			for _, line := range mention.FindAllStringSubmatch(fenced.ReplaceAllString(string(text), ""), -1) {
				assert.NoError(t, find(line[1]), "%s: %s", page, line[0])
				mentions++
			}
		}
	}
	require.NotZero(t, typedLines)
	require.NotZero(t, mentions)
}

func TestAWrongCommandInTheManualWouldBeFound(t *testing.T) {
	for _, line := range []string{"chek", "check --jsn", "user ad lan"} {
		require.Error(t, find(line), line)
		require.Error(t, parse(line), line)
	}
	require.Error(t, parse("send hoa-my web"))
}
