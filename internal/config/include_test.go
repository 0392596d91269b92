package config_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const templates = `templates:
  root: {language: en, vars: {a: 1, b: 1}}
  chain:
    extends: root
    notify: [it]
    sources: {web: {platform: sapo, secrets: [inherited]}}
    destinations: {kho: {type: http, url: "https://a.vn", timeout: 3s, rate: 1/s}}
    flows: [slip]
`

func TestIncludeAndExtends(t *testing.T) {
	c := load(t, edit("#top", "include: [parts/*.yaml, parts/a.yaml, '*.yaml']"),
		"parts/a.yaml", `shops:
  a:
    extends: chain
    vars: {b: 2}
    notify: []
    sources: {web: {secrets: [own]}}
    destinations: {kho: {url: "https://b.vn", rate: null}}
  b: {extends: chain}
`,
		"parts/t.yaml", templates, "parts/empty.yaml", "# later\n", "parts/._a.yaml", "\x00")
	a, b := c.Shops["a"], c.Shops["b"]
	require.Len(t, c.Shops, 3)
	require.Equal(t, "en", a.Language)
	require.Empty(t, a.Notify)
	require.EqualValues(t, "own", a.Sources["web"].Secrets[0])
	require.Len(t, a.Sources["web"].Secrets, 1)
	require.Len(t, a.Vars.Value, 2)
	require.EqualValues(t, "2", a.Vars.Value.(map[string]any)["b"])
	require.Equal(t, 3*time.Second, a.Destinations["kho"].Timeout.Duration)
	require.Zero(t, a.Destinations["kho"].Rate)

	require.EqualValues(t, "https://a.vn", b.Destinations["kho"].URL)
	require.Equal(t, "b.kho", b.Destinations["kho"].ID)
	require.Equal(t, 1, b.Destinations["kho"].Rate.Count)
}

func TestProblemsNameTheIncludedFile(t *testing.T) {
	for want, part := range map[string]string{
		"already defined at":   "shops:\n  hoa-my: {}",
		"cannot have `server`": "version: 1\nserver: {}",
		"there is no template": "shops:\n  a: {extends: nothing, flows: [slip]}",
		"extending itself":     "shops: {a: {extends: x}}\ntemplates: {x: {extends: y}, y: {extends: x}}",
		"not a time zone":      "shops: {a: {extends: x}, b: {extends: x}}\ntemplates: {x: {timezone: Hanoi}}",
	} {
		t.Run(want, func(t *testing.T) {
			problem := onlyProblem(t, edit("#top", "include: [part.yaml]"), "part.yaml", part)
			require.Contains(t, problem.Message, want)
			require.Equal(t, "part.yaml", filepath.Base(problem.File))
			require.Equal(t, 2, problem.Line)
		})
	}
}

func TestAnUnreadIncludeGivesOneProblem(t *testing.T) {
	yaml := edit("#top", "include: [part.yaml]", "#shops", "a: {extends: there}\n  b: {flows: [there]}")
	require.Contains(t, onlyProblem(t, yaml).Message, "there is no file `part.yaml`")
	require.Contains(t, onlyProblem(t, yaml, "part.yaml", "flows:\n\tthere: {}").Message, "tab")
}

func TestATemplateCannotSayReturning(t *testing.T) {
	require.Contains(t, onlyProblem(t, edit("#top", "templates: {a: {returning: true}}", "#shops", "b: {extends: a}")).Message, "template")
}
