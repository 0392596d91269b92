// Package examples runs each folder of examples/ on the built binary. Writes are counted at the stand-ins.
package examples

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/joho/godotenv"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/app"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	root = "../../examples/"
	// quickly and quick shorten an installation's waits and a destination's.
	quickly   = "{nats: {ack_wait: 2s}, watchdog: {every: 200ms}}"
	quick     = "{" + quickKeys + "}"
	quickKeys = "settle: 200ms, retry: {attempts: 100, first: 100ms, max: 200ms}, " +
		"breaker: {cooldown: 200ms, max_cooldown: 200ms}, rate: 1000/s"
)

// env holds variables that replace those of .env.
type env map[string]string

// An example is one that is running.
type example struct {
	*rig.Site
	t       *testing.T
	name    string
	env     env
	config  *config.Config
	process *rig.Process
}

// start serves what `motlan init --example` writes, with its outside addresses replaced.
func start(t *testing.T, name string, addresses env, layers ...string) *example {
	t.Helper()
	var accounts []account
	for _, layer := range layers {
		accounts = append(accounts, account{layer: layer})
	}
	return startWith(t, name, addresses, accounts...)
}

// startWith is start for an example that has connectors.
func startWith(t *testing.T, name string, addresses env, accounts ...account) *example {
	t.Helper()
	site := rig.New(t, read(t, root+name+"/motlan.yaml"), quickly)
	require.NoError(t, os.Remove(filepath.Join(site.Dir, "motlan.yaml")))
	site.MustRun("init", "--example", name)
	variables, err := godotenv.Read(filepath.Join(site.Dir, ".env"))
	require.NoError(t, err)
	maps.Copy(variables, addresses)
	site.Configure(open(site.WriteFile, variables, accounts)...)
	return serve(t, name, site, variables)
}

// serve starts nothing if the config could still reach another host.
func serve(t *testing.T, name string, site *rig.Site, variables env) *example {
	t.Helper()
	variables["HEARTBEAT_URL"] = newInbox(t).URL
	c := load(t, site, variables)
	require.Empty(t, outsideHosts(c))
	return &example{site, t, name, variables, c, site.Serve()}
}

func load(t *testing.T, site *rig.Site, variables env) *config.Config {
	t.Helper()
	dotenv := "ADMIN_TOKEN=" + rig.AdminToken + "\n"
	for name, value := range variables {
		dotenv += name + "='" + value + "'\n"
	}
	site.WriteFile(".env", dotenv)
	c, err := config.Load(filepath.Join(site.Dir, "motlan.yaml"), app.Catalog)
	require.NoError(t, err)
	return c
}

// hurry is the layer that makes some of a shop's destinations quick.
func hurry(shop string, destinations ...string) string {
	return "shops: {" + shop + ": {destinations: {" + strings.Join(destinations, ": "+quick+", ") + ": " + quick + "}}}"
}

// sample returns the example's sample after a jq edit, such as `.id = 2`.
func (e *example) sample(edit string) string {
	e.t.Helper()
	return jq(e.t, read(e.t, root+e.name+"/sample.json"), edit)
}

func jq(t *testing.T, text, query string) string {
	t.Helper()
	value, err := expr.Decode([]byte(text))
	require.NoError(t, err)
	value, err = expr.MustCompile(query).One(value, expr.Scope{})
	require.NoError(t, err)
	return expr.Encode(value)
}

// send delivers a webhook to "shop/source" as its platform would, and waits until it is classified.
func (e *example) send(route, event, body string) (receipt string) {
	e.t.Helper()
	status, receipt := e.post(route, route, event, body)
	require.Equal(e.t, http.StatusOK, status, receipt)
	e.AwaitClassified()
	return receipt
}

// resend delivers an exact copy, and then one that only the flow's key can tell from a new record.
func (e *example) resend(route, event, body string) {
	e.t.Helper()
	require.Equal(e.t, "true", jq(e.t, e.send(route, event, body), ".duplicate"))
	e.send(route, event, jq(e.t, body, ".resent = true"))
	e.AwaitIdle()
}

func (e *example) post(route, signedAs, event, body string) (status int, receipt string) {
	e.t.Helper()
	shop, source, _ := strings.Cut(signedAs, "/")
	signed := platform.Sign(e.config.Shops[shop].Sources[source], platform.Event{Type: event, Body: []byte(body)}, time.Now())
	e.Await("an answer other than 503, after which a platform sends again", func() bool {
		var err error
		status, receipt, err = rig.Fetch(e.t.Context(), http.MethodPost, e.hook(route), signed.Header, string(signed.Body))
		require.NoError(e.t, err)
		return status != http.StatusServiceUnavailable
	})
	return status, receipt
}

func (e *example) hook(route string) string { return "http://" + e.process.Hooks + "/hooks/" + route }

// try runs `motlan try` on the sample.
func (e *example) try(flow string, flags ...string) {
	e.t.Helper()
	e.MustRun(append([]string{"try", flow, "sample.json"}, flags...)...)
}

// awaitChanged waits until the runs that a person must put right are those with these keys, given in order.
func (e *example) awaitChanged(keys ...string) {
	e.t.Helper()
	e.Await(fmt.Sprint("the changed runs to be ", keys), func() bool {
		return jq(e.t, e.Get("/runs"), `[.runs[] | select(.needs == "changed") | .key] | sort | join(" ")`) == toJSON(strings.Join(keys, " "))
	})
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func toJSON[T any](value T) string {
	text, _ := json.Marshal(value) // the tests' own values
	return string(text)
}
