// Package manual finds the pages of the docs, for the tests in the folders directly under test.
package manual

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root is the checkout.
const Root = "../.."

// Pages returns the path of every page.
func Pages(tb testing.TB) (all []string) {
	tb.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/vi/*.md", "examples/*.md", "examples/*/*.md", "test/bench/*.md"} {
		matches, err := filepath.Glob(filepath.Join(Root, pattern))
		require.NoError(tb, err)
		require.NotEmpty(tb, matches, pattern)
		all = append(all, matches...)
	}
	return all
}
