// Package imports holds the rules for which package may depend on which, directly or through others.
package imports

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/motlan/motlan/"

// deciders work out what should happen, so a table can test them with no server.
var deciders = []string{"alert", "config", "expr", "flow", "gate", "kv", "mask", "notice", "run"}

func TestNoServiceImportsAnother(t *testing.T) {
	g := readGraph(t)
	var services []string
	for name := range g {
		if own := serviceOf(name); own != "" {
			services = append(services, own)
			g.forbid(t, name, func(other string) bool { return serviceOf(other) != "" && serviceOf(other) != own })
		}
	}
	require.Subset(t, services, []string{"receiver", "classifier", "writer", "watchdog", "console"})
}

func TestDecisionsNeedNeitherNATSNorHTTP(t *testing.T) {
	g := readGraph(t)
	for _, name := range deciders {
		g.forbid(t, module+"internal/"+name, func(other string) bool {
			return other == "net/http" || strings.HasPrefix(other, "github.com/nats-io/")
		})
	}
}

// serviceOf names the service that a package is part of, or is empty.
func serviceOf(name string) string {
	if rest, found := strings.CutPrefix(name, module+"services/"); found {
		service, _, _ := strings.Cut(rest, "/")
		return service
	}
	return ""
}

// A graph gives the imports of each package in the product, libraries included and tests left out.
type graph map[string][]string

func readGraph(t *testing.T) graph {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	list.Dir, list.Stderr = "../..", t.Output()
	out, err := list.Output()
	require.NoError(t, err)
	g := graph{}
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(line)
		g[names[0]] = names[1:]
	}
	return g
}

// forbid reports the shortest chain of imports, if there is one, from a package to a forbidden one.
func (g graph) forbid(t *testing.T, from string, forbidden func(string) bool) {
	t.Helper()
	if _, exists := g[from]; !exists {
		t.Errorf("there is no package %s; if it has moved, move its rule too", from)
	}
	seen := map[string]bool{}
	for chains := [][]string{{from}}; len(chains) > 0; chains = chains[1:] {
		for _, name := range g[chains[0][len(chains[0])-1]] {
			chain := slices.Concat(chains[0], []string{name})
			if forbidden(name) {
				t.Errorf("forbidden import: %s", strings.ReplaceAll(strings.Join(chain, " -> "), module, ""))
				return
			}
			if !seen[name] {
				seen[name], chains = true, append(chains, chain)
			}
		}
	}
}
