package docs

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/manual"
)

var (
	span       = regexp.MustCompile("`[^`]+`")
	sourcePath = regexp.MustCompile("[`\\s](?:\\./)?((?:\\.ci|cmd|deploy|docs|examples|internal|proto|services|test|tools)/[\\w./*-]*)")
	goFile     = regexp.MustCompile("`(\\w+\\.go)`")
	makeCall   = regexp.MustCompile("(?m)(?:^|`)make ([a-z][a-z-]*)")
	makeRule   = regexp.MustCompile(`(?m)^([a-z][a-z-]*):`)
)

// generated are the paths that a clean clone lacks.
var generated = map[string]bool{"deploy/config/.env": true}

// code returns what a page sets as code, since only there is a word a name.
func code(t *testing.T, page string) string {
	pieces := append(fenced.FindAllString(read(t, page), -1), span.FindAllString(prose(t, page), -1)...)
	return strings.Join(pieces, "\n")
}

func TestEveryPathInTheDocsExists(t *testing.T) {
	var checked int
	for _, page := range manual.Pages(t) {
		for _, name := range captures(sourcePath, code(t, page)) {
			matches, err := fs.Glob(os.DirFS(manual.Root), path.Clean(strings.TrimSuffix(name, "...")))
			require.NoError(t, err)
			assert.True(t, len(matches) > 0 || generated[name], "%s names %s, which does not exist", page, name)
			checked++
		}
	}
	require.NotZero(t, checked)
}

func TestEveryGoFileNamedWithoutItsFolderExists(t *testing.T) {
	files := map[string]bool{}
	require.NoError(t, filepath.WalkDir(manual.Root, func(name string, _ fs.DirEntry, err error) error {
		files[filepath.Base(name)] = true
		return err
	}))
	for _, page := range manual.Pages(t) {
		for _, name := range captures(goFile, code(t, page)) {
			assert.True(t, files[name], "%s names %s, which does not exist", page, name)
		}
	}
}

func TestEveryMakeTargetInTheDocsExists(t *testing.T) {
	targets := captures(makeRule, read(t, filepath.Join(manual.Root, "Makefile")))
	require.NotEmpty(t, targets)
	var named []string
	for _, page := range manual.Pages(t) {
		for _, target := range captures(makeCall, code(t, page)) {
			assert.Contains(t, targets, target, "%s names make %s", page, target)
			named = append(named, target)
		}
	}
	require.NotEmpty(t, named)
}
