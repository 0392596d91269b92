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

func TestVariables(t *testing.T) {
	t.Setenv("TEST_BOTH", "environment")
	const dotenv = "# note\n\nTEST_BOTH=file\nexport TEST_FILE = file\nTEST_EMPTY=\nTEST_YAML='a: [${TEST_FILE}'\nUNUSED=a$B\n"
	for written, want := range map[string]string{
		"${TEST_BOTH}":                "environment",
		"${TEST_FILE}-${TEST_FILE}":   "file-file",
		"${TEST_UNSET:-a b}":          "a b",
		"${TEST_EMPTY:-a}":            "a",
		"${TEST_FILE:-a}":             "file",
		"x${TEST_UNSET:-}":            "x",
		"${TEST_YAML}":                "a: [${TEST_FILE}",
		"$${TEST_FILE} $TEST_FILE $$": "${TEST_FILE} $TEST_FILE $$",
	} {
		require.Equal(t, want, load(t, edit("#shop", "owner: "+written), ".env", dotenv).Shops["hoa-my"].Owner, written)
	}
	_, leaked := os.LookupEnv("TEST_FILE")
	require.False(t, leaked)
}

func TestEachLoadReadsDotenvAgain(t *testing.T) {
	path := folder(t, edit("#destination", "concurrency: ${TEST_N}"))
	for text, want := range map[string]int{"TEST_N=1": 1, "TEST_N=2": 2} {
		require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(path), ".env"), []byte(text), 0o600))
		c, err := config.Load(path, configtest.Catalog)
		require.NoError(t, err)
		require.Equal(t, want, c.Shops["hoa-my"].Destinations["kho"].Concurrency)
	}
}

func TestDotenvIsReadAsWrittenOrRefused(t *testing.T) {
	yaml := edit("web-secret", `"${TEST_S}"`)
	for written, want := range map[string]string{
		`ab#cd`: "ab#cd", `ab # note`: "ab", `#ab`: "#ab", `'a$B\n #c' # note`: `a$B\n #c`, `"a b"`: "a b",
		`YQ==`: "YQ==", `pa$$word`: "pa$$word", `a\b`: `a\b`, ` ab `: "ab", `it's`: "it's",
		`ab # note #2`: "ab", `ab # in $USD`: "ab", `"a #b" # note`: "a #b", `'ab\'`: `ab\`, `'a\'b'`: `a\'b`,
	} {
		c := load(t, yaml, ".env", "TEST_S="+written)
		require.EqualValues(t, want, c.Shops["hoa-my"].Sources["web"].Secrets[0], written)
	}
	for dotenv, want := range map[string]string{
		`TEST_S=hush$WORD`:          "single quotes",
		`TEST_S="hush${WORD}"`:      "single quotes",
		`TEST_S=hush\$a`:            "single quotes",
		`TEST_S="hush\word"`:        "single quotes",
		`TEST_S="hush`:              "single quotes",
		`TEST_S='hush'more`:         "single quotes",
		`TEST_S=“hush”`:             "curly quotes",
		"TEST_S=hush\nTEST_S=hush2": "another value on line 1",
		"TEST_S=a\nhush":            ".env:2: this line is not NAME=value",
		`TEST_S=`:                   ".env:1)",
		`TEST_S= # fill this in`:    "`secrets` is empty (TEST_S comes from",
		`TEST_S='hush '`:            "a space at one end",
		`TEST_Z=hush`:               "TEST_S is not set",
	} {
		text := onlyProblem(t, yaml, ".env", dotenv).String()
		require.Contains(t, text, want, dotenv)
		require.NotContains(t, text, "hush")
	}
	t.Setenv("TEST_S", "")
	require.Contains(t, onlyProblem(t, yaml, ".env", "TEST_S=a").Message, "comes from the environment")
}

func TestProblemsQuoteNoSecret(t *testing.T) {
	t.Setenv("TEST_S", "hush hush(")
	t.Setenv("TEST_WORD", "hush")
	for _, pair := range [][2]string{
		{"#destination", "timeout: ${TEST_S}"},
		{"#destination", "cost: ${TEST_WORD}"},
		{"#flow", "when: ${TEST_WORD}"},
		{"#flow", "rules: [{value: ., is: '${TEST_S}'}]"},
		{"#step", `path: /\(${TEST_WORD})`},
		{"#step", "method: ${TEST_S}"},
		{"#step", "body: $steps.${TEST_WORD}"},
		{"#step", "renamed_from: ${TEST_S}"},
		{"#steps", "- {name: '${TEST_WORD}', to: kho}\n      - {name: '${TEST_WORD}', to: kho}"},
		{"#shop", "extends: ${TEST_S}"},
		{"#top", "include: ['${TEST_S}']"},
		{"to: kho", "to: ${TEST_S}"},
		{"type: http", "type: ${TEST_S}"},
		{"https://kho.example.vn/api", "kho.vn/hush"},
		{"#source", "verify_token: *hush"},
		{"#source", "verify_token: !hush a"},
		{"#source", "verify_token: @hush"},
		{"#source", "verify_token: |hush"},
		{"#source", "verify_token: 'hush"},
		{"#source", "verify_token: hush: hush"},
		{"#source", "verify_token: ${hush"},
		{"#source", "api: {token: a,hush}"},
		{"#destination", "headers: {Authorization: a,hush}"},
		{"#step", "headers: {Authorization: 'hush \\(.a'}"},
	} {
		for _, problem := range problems(t, edit(pair[0], pair[1])) {
			require.NotContains(t, strings.ToLower(problem.Message+problem.Hint), "hush", pair[1])
		}
	}
}

func TestSecrets(t *testing.T) {
	c := load(t, edit(
		"#top", "watchdog: {heartbeat: 'https://ping.vn/beat-id'}\nnats: {url: 'nats://u:first@a:1,nats://u:second@b:1'}",
		"#channels", `a: {type: http, url: "${TEST_ORIGIN}/exec/${TEST_ID}?key=a%2Bb&v=1&format=json"}
  b: {type: http, url: "https://me:pw@b.vn", login: {url: "https://b.vn/in", token: .t,
    body: {code: "${TEST_LOGIN}", password: typed, org: hoa-my-org}}}
  c: {type: http, url: "${TEST_URL}", oauth2: {token_url: "https://c.vn/t", client_id: public-id, client_secret: cs,
    params: {assertion: "${TEST_PARAM}", scope: PublicApi.Access}}}`,
		"#shop", "vars: {a: ['${TEST_VAR}'], warehouse: HN01-main}",
		"#destination", "headers: {Authorization: Bearer abc, X-Shop: unnamed, Content-Type: application/json}",
		"#step", `headers: {X-Pass: "v1 ${TEST_STEP}"}`+"\n        "+`body: {a: '"${TEST_TOKEN}"'}`,
	), ".env", `TEST_ORIGIN=https://a.example.vn
TEST_ID=script-id
TEST_URL=https://c.vn/hook/long-id
TEST_LOGIN=login-code
TEST_PARAM=param-value
TEST_VAR=var-value
TEST_STEP=step-value
TEST_TOKEN=body-value`)
	require.Subset(t, c.Secrets, []string{
		"web-secret", "https://hooks.example.vn/it-room", "/it-room", "https://ping.vn/beat-id", "/beat-id", "first",
		"second", "script-id", "a+b", "a%2Bb", "pw", "bWU6cHc=", "login-code", "typed", "/hook/long-id", "cs",
		"param-value", "var-value", "Bearer abc", "abc", "unnamed", "step-value", "body-value",
	})
	for _, harmless := range []string{
		"", "1", "json", "https://a.example.vn", "https://kho.example.vn/api", "application/json", "HN01-main",
		"public-id", "PublicApi.Access", "hoa-my-org", "Bearer",
	} {
		require.NotContains(t, c.Secrets, harmless)
	}
	for i := 1; i < len(c.Secrets); i++ {
		require.GreaterOrEqual(t, len(c.Secrets[i-1]), len(c.Secrets[i]))
	}
}
