package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the list in docs/commands.md again")

var flagUsage = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`)

// listCommands writes a row for each command under parent. The flags that many share are explained above the list.
func listCommands(out *strings.Builder, parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		var flags []string
		for _, usage := range flagUsage.FindAllStringSubmatch(cmd.LocalFlags().FlagUsages(), -1) {
			if !slices.Contains([]string{"--json", "--admin", "--data-dir"}, usage[1]) || cmd.Name() == "serve" {
				flags = append(flags, "`"+usage[1]+"`")
			}
		}
		if cmd.Name() != "user" { // it only holds others
			fmt.Fprintf(out, "| `%s %s` | %s | %s |\n", parent.CommandPath(), cmd.Use, cmd.Short, strings.Join(flags, " "))
		}
		listCommands(out, cmd)
	}
}

func TestTheManualsListOfCommandsIsCurrent(t *testing.T) {
	const manual, mark = "../../docs/commands.md", "<!-- The rest is written by `go test ./cmd/motlan -run List -update`. -->\n"
	page, err := os.ReadFile(manual)
	require.NoError(t, err)
	own, list, found := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), mark)
	require.True(t, found)
	var current strings.Builder
	current.WriteString("\n| Command | | Flags |\n|---|---|---|\n")
	listCommands(&current, rootCommand())
	if *update {
		require.NoError(t, os.WriteFile(manual, []byte(own+mark+current.String()), 0o600))
		return
	}
	require.Equal(t, current.String(), list, "run this test with -update")
}
