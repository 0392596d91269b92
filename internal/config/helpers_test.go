package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
)

// base is a valid config. Each comment is a slot that a test may fill.
const base = `version: 1
#top
channels:
  it: {type: webhook, url: "https://hooks.example.vn/it-room"}
  smtp: {type: email, host: smtp.example.vn, from: kho@example.vn}
  #channels
shops:
  #shops
  hoa-my:
    #shop
    sources:
      #sources
      web:
        platform: haravan
        secrets: [web-secret]
        #source
    destinations:
      kho:
        type: http
        url: https://kho.example.vn/api
        #destination
    flows: [slip]
flows:
  #flows
  slip:
    on: {source: web, events: [orders/create]}
    key: .id
    #flow
    steps:
      - name: write
        to: kho
        #step
      #steps
`

// edit applies pairs of old and new text to base.
func edit(pairs ...string) string {
	text := base
	for i := 0; i < len(pairs); i += 2 {
		old, replacement := pairs[i], pairs[i+1]
		if strings.HasPrefix(old, "#") {
			old, replacement = old+"\n", replacement+"\n"
		}
		if !strings.Contains(text, old) {
			panic("base has no " + old)
		}
		text = strings.Replace(text, old, replacement, 1)
	}
	return text
}

// folder writes motlan.yaml and pairs of a name and a content, and returns the path of motlan.yaml.
func folder(t *testing.T, yaml string, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	files = append(files, "motlan.yaml", yaml)
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
	return filepath.Join(dir, "motlan.yaml")
}

func load(t *testing.T, yaml string, files ...string) *config.Config {
	t.Helper()
	c, err := config.Load(folder(t, yaml, files...), configtest.Catalog)
	require.NoError(t, err)
	return c
}

func problems(t *testing.T, yaml string, files ...string) config.Problems {
	t.Helper()
	c, err := config.Load(folder(t, yaml, files...), configtest.Catalog)
	var found config.Problems
	require.ErrorAs(t, err, &found)
	require.Nil(t, c)
	return found
}

// onlyProblem also shows that one slip has no echoes.
func onlyProblem(t *testing.T, yaml string, files ...string) config.Problem {
	t.Helper()
	found := problems(t, yaml, files...)
	require.Len(t, found, 1, "%v", found)
	return found[0]
}

func lineOf(text, part string) int {
	before, _, _ := strings.Cut(text, part)
	return strings.Count(before, "\n") + 1
}
