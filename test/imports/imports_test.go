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

// layers lists the folders from the bottom up. One may import only itself and those in earlier lines.
var layers = [][]string{
	{"proto", "examples", "internal/fair", "internal/retry", "internal/stack"},
	{"internal/phrase"},
	{"internal/expr"},
	{"internal/config"},
	{"internal/core"},
	{"internal/store", "internal/platform"},
	{"internal/destination"},
	{"internal/intake"},
	{"internal/monitor", "internal/dryrun", "internal/move"},
	{"internal/reconcile", "internal/poll", "internal/erase", "internal/api"},
	{"services"},
	{"internal/app"},
	{"internal/cli"},
	{"cmd", "deploy"},
}

// folderOf returns the folder that a package is in, and its line of layers. That is -1 for a library.
func folderOf(name string) (folder string, layer int) {
	for layer, folders := range layers {
		for _, folder := range folders {
			if strings.HasPrefix(name+"/", module+folder+"/") {
				return folder, layer
			}
		}
	}
	return "", -1
}

// forTests reports whether a package is a helper that only tests import, such as configtest.
func forTests(name string) bool {
	return strings.HasPrefix(name, module) && strings.HasSuffix(name, "test")
}

func TestImportsRunOneWayBetweenFolders(t *testing.T) {
	g := readGraph(t)
	require.Contains(t, g, module+"cmd/motlan")
	for name := range g {
		if !strings.HasPrefix(name, module) || forTests(name) {
			continue
		}
		own, layer := folderOf(name)
		require.NotEmpty(t, own, "%s is in no folder of the layout; see docs/architecture.md", name)
		g.forbid(t, name, func(other string) bool {
			folder, above := folderOf(other)
			return folder != own && above >= layer || forTests(other)
		})
	}
}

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
	_, core := folderOf(module + "internal/core")
	for name := range g {
		if _, layer := folderOf(name); layer >= 0 && layer <= core && !forTests(name) {
			g.forbid(t, name, func(other string) bool {
				return other == "net/http" || strings.HasPrefix(other, "github.com/nats-io/")
			})
		}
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
