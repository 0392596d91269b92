// Package docs checks what the manual's pages have in common. Their commands are run in test/firsthour.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/manual"
)

var (
	fenced      = regexp.MustCompile("(?s)```(\\w*)[^\n]*\n(.*?)```")
	link        = regexp.MustCompile(`\]\(([^):\s]+)\)`) // no colon, so no URL
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func prose(t *testing.T, path string) string { return fenced.ReplaceAllString(read(t, path), "") }

func anchors(t *testing.T, path string) (names []string) {
	for _, title := range captures(heading, prose(t, path)) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
	}
	return names
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, page := range manual.Pages(t) {
		for _, href := range captures(link, prose(t, page)) {
			file, anchor, _ := strings.Cut(href, "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); assert.NoError(t, err, page) && anchor != "" {
				assert.Contains(t, anchors(t, target), anchor, "%s links to %s", page, href)
			}
		}
	}
}
