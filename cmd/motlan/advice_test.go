package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoticesAdviseOnlyRealCommands(t *testing.T) {
	commands, flags := regexp.MustCompile(`motlan ([a-z]+)([^,\n]*)`), regexp.MustCompile(`--([a-z-]+)`)
	for _, language := range []string{"vi", "en"} {
		texts, err := os.ReadFile("../../internal/phrase/text/notice." + language + ".yaml")
		require.NoError(t, err)
		advised := commands.FindAllStringSubmatch(string(texts), -1)
		require.NotEmpty(t, advised)
		for _, line := range advised {
			cmd, _, err := rootCommand().Find(line[1:2])
			require.NoError(t, err, line[0])
			for _, flag := range flags.FindAllStringSubmatch(line[2], -1) {
				require.NotNil(t, cmd.Flags().Lookup(flag[1]), line[0])
			}
		}
	}
}
