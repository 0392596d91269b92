package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/app"
)

const terminalConfig = `
version: 1
server: {listen: "127.0.0.1:0", admin: "127.0.0.1:0"}
nats: {listen: "127.0.0.1:0"}
shops:
  hoa:
    sources: {web: {platform: token, secrets: [hook-secret], event: .type}}
    destinations: {kho: {type: http, url: "%s", cost: 200, breaker: off}}
    flows: [slip]
flows:
  slip:
    on: {source: web, events: [created]}
    when: .draft != true
    key: .id
    label: .name
    rules: [{check: .quantity != 0, message: nothing ordered}]
    steps: [{name: write, to: kho, path: '/\(.path // "ok")', body: .}]
`

// A terminal is a command line, with a running installation and its warehouse.
type terminal struct {
	*testing.T
	app.Addresses
	dir string

	mu     sync.Mutex
	writes []string
}

func openTerminal(t *testing.T) *terminal {
	c := &terminal{T: t, dir: t.TempDir()}
	warehouse := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.writes = append(c.writes, string(body)); r.URL.Path == "/timeout" {
			w.WriteHeader(http.StatusGatewayTimeout)
		}
	}))
	t.Cleanup(warehouse.Close)
	path := c.write("motlan.yaml", fmt.Sprintf(terminalConfig, warehouse.URL))
	ready, stopped := make(chan app.Addresses), make(chan error, 1)
	go func() {
		stopped <- app.Run(t.Context(), app.Options{
			ConfigPath: path, Log: zerolog.Nop(), Ready: func(a app.Addresses) { ready <- a },
		})
	}()
	select {
	case c.Addresses = <-ready:
	case err := <-stopped:
		t.Fatal(err)
	}
	t.Cleanup(func() { require.NoError(t, <-stopped) })
	return c
}

func (c *terminal) write(name, text string) string {
	path := filepath.Join(c.dir, name)
	require.NoError(c, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (c *terminal) written() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.writes)
}

func (c *terminal) post(secret, body string) int {
	request, err := http.NewRequest(http.MethodPost, "http://"+c.Hooks+"/hooks/hoa/web", strings.NewReader(body))
	require.NoError(c, err)
	request.Header.Set("Authorization", "Bearer "+secret)
	response, err := http.DefaultClient.Do(request)
	require.NoError(c, err)
	defer response.Body.Close()
	return response.StatusCode
}

func (c *terminal) order(id int, rest string) {
	require.Equal(c, http.StatusOK, c.post("hook-secret", fmt.Sprintf(`{"type":"created","id":%d,"name":"#DH%[1]d"%s}`, id, rest)))
}

func (c *terminal) try(args ...string) (string, error) {
	var out strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs(append([]string{"--config", filepath.Join(c.dir, "motlan.yaml"), "--admin", c.Admin}, args...))
	err := root.ExecuteContext(c.Context())
	if err != nil && strings.Contains(err.Error(), "catching up") { // the command's own advice on a slow machine
		return c.try(args...)
	}
	return out.String(), err
}

func (c *terminal) do(args ...string) string {
	c.Helper()
	out, err := c.try(args...)
	require.NoError(c, err)
	c.Logf("motlan %s\n%s", strings.Join(args, " "), out)
	return out
}

func (c *terminal) refused(says string, args ...string) {
	c.Helper()
	_, err := c.try(args...)
	require.ErrorContains(c, err, says)
}

func (c *terminal) await(text string, args ...string) {
	c.Helper()
	require.Eventually(c, func() bool {
		out, _ := c.try(args...)
		return strings.Contains(out, text)
	}, time.Minute, 20*time.Millisecond, "%v never said %q", args, text)
}

func (c *terminal) awaitRuns(state string, n int) {
	c.Helper()
	require.Eventually(c, func() bool {
		var status api.Status
		out, _ := c.try("status", "--json")
		return json.Unmarshal([]byte(out), &status) == nil && status.Runs[state] == n
	}, time.Minute, 20*time.Millisecond)
}

func TestCorrectingAnOrderFromATerminal(t *testing.T) {
	c := openTerminal(t)
	c.order(9007199254740993123, `,"quantity":0,"phone":"0912345678"`)
	c.awaitRuns("dead", 1)
	const label = "dh9007199254740993123"
	require.Contains(t, c.do("runs", "--state", "dead"), "nothing ordered")
	require.NotContains(t, c.do("show", label), "0912345678")
	require.Contains(t, c.do("assign", label, "--owner", "Minh"), "Minh")
	c.refused("died again", "replay", label)

	var shown api.RunDetail
	require.NoError(t, json.Unmarshal([]byte(c.do("show", label, "--json")), &shown))
	edited := strings.NewReplacer(`"quantity": 0`, `"quantity": 2`, "\n", "\r\n").Replace(string(shown.Record))
	c.refused("not JSON", "replay", label, "--record", c.write("bad.json", "{quantity: 2}"))
	c.refused("not UTF-8", "replay", label, "--record", c.write("ansi.json", "{\"note\": \"Tr\xe0\"}"))
	c.do("replay", label, "--record", c.write("order.json", "\ufeff"+edited), "--note", "asked the buyer")
	c.awaitRuns("done", 1)
	require.Len(t, c.written(), 1)
	require.Contains(t, c.written()[0], `"id":9007199254740993123,"name":"#DH9007199254740993123","phone":"0912345678","quantity":2`)
	require.Contains(t, c.do("show", shown.ID), "asked the buyer")
	c.refused("only a dead run", "dismiss", shown.ID)
}

func TestSettlingDoubtsFromATerminal(t *testing.T) {
	c := openTerminal(t)
	c.order(1, `,"path":"timeout"`)
	c.order(2, `,"path":"timeout"`)
	c.order(3, `,"quantity":0`)
	c.awaitRuns("dead", 3)
	require.Contains(t, c.do("show", "1"), "--not-done")
	c.refused("--not-done", "replay", "1")
	c.refused("no run has", "dismiss", "", "--shop", "hoa")
	c.refused("--shop", "dismiss")
	c.refused("leave out RUN", "dismiss", "3", "--dry-run")
	require.Contains(t, c.do("replay", "--shop", "hoa"), "1 of them died again")
	require.Contains(t, c.do("dismiss", "--shop", "hoa", "--dry-run"), "1 run(s) would be dismissed")
	require.Contains(t, c.do("dismiss", "--shop", "hoa"), "1 run(s) dismissed\n2 run(s) whose write may have happened")

	require.Contains(t, c.do("confirm", "1", "--result", `{"slip": 5}`), "is done")
	require.Len(t, c.written(), 2)
	c.do("replay", "2", "--not-done", "--record", c.write("2.json", `{"id": 2}`))
	c.awaitRuns("done", 2)
	require.Len(t, c.written(), 3)
}

func TestPauseAndReloadFromATerminal(t *testing.T) {
	c := openTerminal(t)
	require.Contains(t, c.do("pause", "hoa", "kho", "--note", "stocktaking"), "stocktaking")
	require.Contains(t, c.do("status"), "paused by")
	c.do("resume", "hoa", "kho")
	c.order(1, "")
	c.await(`"cost_today": 200`, "status", "--json")

	c.write("motlan.yaml", strings.Replace(fmt.Sprintf(terminalConfig, "http://127.0.0.1:1"), "key: .id", "key: .name", 1))
	c.refused("old config stays", "reload")
	require.Contains(t, c.do("reload", "--force"), "reloaded")
}

func TestFindingTheConsole(t *testing.T) {
	c := openTerminal(t)
	c.refused("motlan serve", "status", "--data-dir", t.TempDir())
	c.refused("not as Motlan's API does", "status", "--admin", c.Hooks)
	c.do("status", "--config", "missing.yaml", "--data-dir", filepath.Join(c.dir, "data"))
	t.Setenv(tokenVariable, "guess")
	c.refused("token is missing or wrong", "status")
}
