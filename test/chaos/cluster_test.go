//go:build chaos

package chaos

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

var nodeNames = []string{"nats-1", "nats-2", "nats-3"}

// nodeConfig tells neither clients nor peers a real address, so that nothing can go round the proxies.
const nodeConfig = `
server_name: %q
listen: "127.0.0.1:-1"
http: "127.0.0.1:-1"
ports_file_dir: "."
max_payload: 16MB
jetstream { store_dir: ".", sync_interval: always }
cluster { name: chaos, listen: "127.0.0.1:-1", no_advertise: true, advertise: %q, routes: [%s] }
`

// A node is one nats-server process. It takes new ports at each start.
type node struct {
	t         *testing.T
	binary    string
	name, dir string
	cmd       atomic.Pointer[exec.Cmd] // nil while it is down
}

type cluster []*node

// startCluster runs three nodes, and two copies of each service.
func (w *world) startCluster() {
	if *fullDisk {
		w.disk = newDisk(w.t, filepath.Join(w.site.Dir, nodeNames[0]), roomyDisk)
	}
	w.wires = newNetwork(w.t)
	w.nodes = startNodes(w.t, w.site.Dir, w.wires)
	w.js = w.nodes.observe(w.t, w.wires)
	w.configure()
	w.await("the cluster to form", w.nodes.whole)
	w.hosts = startFleet(w.site, w.nodes, w.wires)
	w.load.receivers = fleet{w.hosts.named("receiver-1"), w.hosts.named("receiver-2")}
	w.awaitServices()
}

func startNodes(t *testing.T, dir string, wires *network) (c cluster) {
	binary := rig.Build(t, "github.com/nats-io/nats-server/v2", "nats-server")
	for _, name := range nodeNames {
		c = append(c, &node{t: t, binary: binary, name: name, dir: filepath.Join(dir, name)})
	}
	deadEnd := wires.link("", "", func() string { return "" })
	for _, n := range c {
		var routes []string
		for _, peer := range c.without(n) {
			routes = append(routes, fmt.Sprintf(`"nats://%s"`, wires.link(n.name, peer.name, peer.routeAddress)))
		}
		require.NoError(t, os.MkdirAll(n.dir, 0o700))
		text := fmt.Sprintf(nodeConfig, n.name, deadEnd, strings.Join(routes, ", "))
		require.NoError(t, os.WriteFile(filepath.Join(n.dir, "nats.conf"), []byte(text), 0o600))
		n.start()
		t.Cleanup(n.kill)
	}
	return c
}

func (c cluster) without(n *node) cluster {
	return slices.DeleteFunc(slices.Clone(c), func(other *node) bool { return other == n })
}

// urlFor is nats.url for one host.
func (c cluster) urlFor(host string, wires *network) string {
	var urls []string
	for _, n := range c {
		urls = append(urls, "nats://"+wires.link(host, n.name, n.clientAddress))
	}
	return strings.Join(urls, ",")
}

// whole reports whether every node is up to date with every stream and consumer.
func (c cluster) whole() bool {
	return !slices.ContainsFunc(c, func(n *node) bool { return !n.healthy() })
}

// observe connects the test itself.
func (c cluster) observe(t *testing.T, wires *network) jetstream.JetStream {
	conn, err := nats.Connect(c.urlFor("observer", wires), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1),
		nats.ReconnectWait(100*time.Millisecond))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(2*time.Second))
	require.NoError(t, err)
	return js
}

func (n *node) start() {
	cmd := exec.Command(n.binary, "--config", "nats.conf", "--log", "nats.log")
	cmd.Dir, cmd.Stderr = n.dir, os.Stderr // for a panic
	require.NoError(n.t, cmd.Start())
	n.cmd.Store(cmd)
}

func (n *node) kill() {
	if cmd := n.cmd.Swap(nil); cmd != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}

// freeze returns once every thread has stopped.
func (n *node) freeze() (thaw func()) {
	process := n.cmd.Load().Process
	require.NoError(n.t, process.Signal(syscall.SIGSTOP))
	for err := error(syscall.EINTR); errors.Is(err, syscall.EINTR); {
		_, err = syscall.Wait4(process.Pid, nil, syscall.WUNTRACED, nil)
	}
	return func() { require.NoError(n.t, process.Signal(syscall.SIGCONT)) }
}

func (n *node) ports() (ports server.Ports) {
	if cmd := n.cmd.Load(); cmd != nil {
		text, _ := os.ReadFile(filepath.Join(n.dir, fmt.Sprintf("nats-server_%d.ports", cmd.Process.Pid)))
		_ = json.Unmarshal(text, &ports) // none while it starts
	}
	return ports
}

func (n *node) clientAddress() string { return hostOf(n.ports().Nats) }
func (n *node) routeAddress() string  { return hostOf(n.ports().Cluster) }

func hostOf(urls []string) string {
	if len(urls) > 0 {
		if parsed, err := url.Parse(urls[0]); err == nil {
			return parsed.Host
		}
	}
	return ""
}

func (n *node) healthy() bool {
	address := hostOf(n.ports().Monitoring)
	if address == "" {
		return false
	}
	response, err := (&http.Client{Timeout: 5 * time.Second}).Get("http://" + address + "/healthz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
