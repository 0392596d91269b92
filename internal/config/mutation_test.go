package config_test

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/config/rename"
)

var debris = []string{
	"", "~", "{}", "[]", "[~]", "{a: ~}", "[[]]", "x", "0", "-1", "''", "&a x", "*a", "&a", "<<", "<<: *a", "!!str", "!x",
	"? ", "- ", "|", ">-", "---", "...", "%YAML 1.2", "\t", "\n", "#", ":", ",", "{", "]", "'", `"`, `\(`, "${", "“",
	"kho", "it", "email", "$steps.x",
}

var word = regexp.MustCompile(`[^\s:,{}\[\]]+`)

// mutate damages one line of a config.
func mutate(random *rand.Rand, text string) string {
	lines := strings.Split(text, "\n")
	i, piece := random.IntN(len(lines)), debris[random.IntN(len(debris))]
	line := lines[i]
	switch words := word.FindAllStringIndex(line, -1); random.IntN(6) {
	case 0:
		lines = slices.Delete(lines, i, i+1)
	case 1:
		at := random.IntN(len(line) + 1)
		lines[i] = line[:at] + piece + line[at:]
	case 2: // the key's whole value, with the lines below that belong to it
		key, _, _ := strings.Cut(line, ":")
		end, deeper := i+1, strings.Repeat(" ", len(line)-len(strings.TrimLeft(line, " -"))+1)
		for end < len(lines) && strings.HasPrefix(lines[end], deeper) {
			end++
		}
		lines = slices.Replace(lines, i, end, key+": "+piece)
	default:
		if len(words) > 0 {
			at := words[random.IntN(len(words))]
			lines[i] = line[:at[0]] + piece + line[at[1]:]
		}
	}
	return strings.Join(lines, "\n")
}

func TestADamagedConfigLoadsWholeOrHasProblems(t *testing.T) {
	const rounds = 6000
	samples := append(examples(t), base+templates)
	path, random := folder(t, ""), rand.New(rand.NewPCG(1, 2))
	loaded := 0
	for range rounds {
		text := samples[random.IntN(len(samples))]
		for range 1 + random.IntN(3) {
			text = mutate(random, text)
		}
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		require.NotPanics(t, func() {
			c, err := config.Load(path, configtest.Catalog)
			if err != nil {
				var found config.Problems
				require.ErrorAs(t, err, &found)
				require.False(t, slices.ContainsFunc(found, func(p config.Problem) bool { return p.File == "" }), text)
				return
			}
			loaded++
			_, err = rename.Check(c, rename.NamesOf(c))
			require.NoError(t, err, text)
			for _, shop := range c.Shops {
				require.NotContains(t, c.DestinationsOf(shop), (*config.Destination)(nil), text)
			}
		}, text)
	}
	require.Greater(t, loaded, rounds/50, "the damage must leave some configs whole")
}
