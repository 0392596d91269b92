//go:build deploy

package deploy

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joho/godotenv"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

const shops = 3

var doubled = []string{"receiver", "classifier", "writer", "watchdog"}

func TestTheComposeStack(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.compose(t, "--profile", "https", "--profile", "monitoring", "--profile", "admin", "config")
	up := []string{"up", "--detach"}
	for _, service := range doubled {
		up = append(up, "--scale", service+"=2")
	}
	s.compose(t, up...)
	s.awaitHealthy(t, 3+2*len(doubled)+2)

	for _, scene := range []struct {
		name string
		play func(*testing.T)
	}{
		{"the example writes an order once", s.theExampleWorks},
		{"several shops survive the six failures at once", s.sixFailures},
		{"no service was refused anything", s.nothingWasRefused},
		{"a receiver cannot read the ledger", s.aReceiverCannotReadTheLedger},
		{"a node may be lost", s.aNodeMayBeLost},
		{"a backup outlives every volume", s.aBackupOutlivesEveryVolume},
	} {
		if !t.Run(scene.name, scene.play) {
			return
		}
	}
}

// order sends one to the example shop until it is accepted, and returns the answer.
func (s *stack) order(t *testing.T, id int) (answer string) {
	env, err := godotenv.Unmarshal(s.read(t, "deploy/config/.env"))
	require.NoError(t, err)
	url := "http://" + s.address(t, "receiver", "8080") + "/hooks/example/web?wait=10s"
	rig.Await(t, patience, "the order to be done", func() bool {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(fmt.Sprintf(`{"id": %d}`, id)))
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+env["EXAMPLE_SECRET"])
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		require.Contains(t, []int{http.StatusOK, http.StatusServiceUnavailable}, response.StatusCode)
		body, _ := io.ReadAll(response.Body)
		answer = string(body)
		return strings.Contains(answer, `"done"`)
	})
	return answer
}

func (s *stack) slips(t *testing.T, id int) int {
	return strings.Count(s.log(t, "warehouse"), fmt.Sprintf(":%d}", id))
}

func (s *stack) theExampleWorks(t *testing.T) {
	require.Contains(t, s.order(t, 1001), "PK-1")
	require.Contains(t, s.order(t, 1001), "PK-1")
	require.Equal(t, 1, s.slips(t, 1001))
	require.Contains(t, s.motlan(t, "runs"), "1001")
	s.address(t, "console", "8081")
	require.Equal(t, "65532:65532\n", s.run(t, "docker", "inspect", "--format", "{{.Config.User}}", s.containers(t, "writer")[0]))
	require.NotContains(t, s.log(t, "writer"), "every write", "each node was asked, and syncs")
}

// playedShop is the demo's shop, with the stand-ins that the player opens for shop number %[1]d.
const playedShop = `
  shop-%[1]d:
    language: en
    notify: [packing]
    sources:
      web: {platform: haravan, secrets: ["${EXAMPLE_SECRET}"], store: 200000001, silence: "${SILENCE_%[1]d:-3h}"}
    destinations:
      packing: {type: webhook, url: "http://player:910%[1]d/packing"}
      kho: {type: http, url: "http://player:900%[1]d", settle: 500ms, retry: {first: 300ms, factor: 2}}
    flows: [played]
`

const playedFlow = `
  played:
    on: {source: web, events: [orders/create]}
    key: .id
    label: .name
    rules: [{value: ".line_items[].quantity", is: "gt=0"}]
    steps:
      - name: slip
        to: kho
        path: /slips
        body: {order: .id}
        lookup: {path: '/slips?order=\(.id)', found: .slips, first: false}
watchdog: {every: 500ms}
`

func (s *stack) sixFailures(t *testing.T) {
	config := s.read(t, "deploy/config/motlan.yaml")
	for n := range shops {
		config = strings.Replace(config, "\nshops:", "\nshops:"+fmt.Sprintf(playedShop, n), 1)
	}
	s.write(t, "deploy/config/motlan.yaml", config+playedFlow)
	s.motlan(t, "reload")
	for _, service := range doubled {
		rig.Await(t, patience, "the reload", func() bool { return strings.Count(s.log(t, service), `"reloaded"`) == 2 })
	}

	log, err := os.Create(filepath.Join(s.dir, "deploy/config/services.log"))
	require.NoError(t, err)
	defer log.Close()
	for _, container := range append(s.containers(t, "receiver"), s.containers(t, "writer")...) {
		follow := s.command("docker", "logs", "--follow", container)
		follow.Stdout, follow.Stderr = log, log
		require.NoError(t, follow.Start())
		t.Cleanup(func() { _, _ = follow.Process.Kill(), follow.Wait() })
	}
	results := s.run(t, "docker", "run", "--rm", "--user", "0", "--network", s.project+"_default", "--network-alias", "player",
		"--volume", s.dir+"/deploy/config:/etc/motlan", "--volume", s.project+"_admin-credentials:/run/motlan:ro",
		"--volume", s.project+"_console:/console:ro", "--entrypoint", "player", s.project, fmt.Sprint(shops))
	t.Log("\n" + results)
	require.Equal(t, 6*shops, strings.Count(results, "passed"))
}

func (s *stack) nothingWasRefused(t *testing.T) {
	for _, node := range []string{"nats-1", "nats-2", "nats-3"} {
		require.NotContains(t, s.log(t, node), "Violation")
	}
}

func (s *stack) aNodeMayBeLost(t *testing.T) {
	node := s.containers(t, "nats-2")[0]
	s.run(t, "docker", "kill", node)
	s.order(t, 1002)
	require.Equal(t, 1, s.slips(t, 1002))
	s.run(t, "docker", "start", node)
	s.awaitHealthy(t, 3+2*len(doubled)+2)
}

func (s *stack) aBackupOutlivesEveryVolume(t *testing.T) {
	counts := func() (runs map[string]int) {
		var status struct{ Runs map[string]int }
		require.NoError(t, json.Unmarshal([]byte(s.motlan(t, "status", "--json")), &status))
		return status.Runs
	}
	before, secret := counts(), s.read(t, "deploy/config/.env")
	require.Equal(t, 2*shops, before["dead"])
	file := s.compose(t, "run", "--rm", "-T", "admin", "backup", "-")
	s.compose(t, "down", "--volumes", "--timeout", "1")

	feeding := *s
	feeding.stdin = []byte(file)
	require.Contains(t, feeding.compose(t, "run", "--rm", "-T", "admin", "restore", "-"), "motlan resume example kho")
	s.compose(t, "up", "--detach")
	s.awaitHealthy(t, 3+len(doubled)+2)
	require.Equal(t, secret, s.read(t, "deploy/config/.env"))
	require.Equal(t, before, counts())
	s.motlan(t, "resume", "example", "kho")
	require.Contains(t, s.order(t, 1001), "PK-1")
	s.motlan(t, "resume", "--all", "--gap-checked") // or a new order with no date would be in doubt
	s.order(t, 1003)
	require.Equal(t, []int{0, 1}, []int{s.slips(t, 1001), s.slips(t, 1003)}, "at the new warehouse")
	s.nothingWasRefused(t)
}
