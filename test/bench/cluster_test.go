package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

const nodes = 3

// nodeConfig is deploy/nats/nats.conf on loopback, without its TLS and users.
const nodeConfig = `
server_name: nats-%d
listen: "127.0.0.1:%d"
http: "127.0.0.1:%d"
max_payload: 31MB
max_pending: 248MB
jetstream { store_dir: ".", sync_interval: always, max_file_store: 1000TB }
cluster { name: motlan, listen: "127.0.0.1:%d", no_advertise: true, routes: [%s] }
`

// clustered is one Motlan process on three nats-server processes.
type clustered struct {
	*motlan
	nodes []*daemon
	dir   string
}

func clusterEntrant(b *testing.B, l load) entrant {
	server := rig.Build(b, "github.com/nats-io/nats-server/v2", "nats-server")
	return entrant{name: "cluster", load: l, install: func(b *testing.B, w *warehouse) contender {
		return installCluster(b, w, server)
	}}
}

func installCluster(b *testing.B, w *warehouse, server string) *clustered {
	c, ports := &clustered{dir: b.TempDir()}, freePorts(b, 3*nodes)
	clients, monitors, routes := ports[:nodes], ports[nodes:2*nodes], ports[2*nodes:]
	for i := range nodes {
		cmd := exec.Command(server, "--config", "nats.conf")
		cmd.Dir = filepath.Join(c.dir, fmt.Sprint(i))
		require.NoError(b, os.Mkdir(cmd.Dir, 0o700))
		text := fmt.Sprintf(nodeConfig, i+1, clients[i], monitors[i], routes[i], list(`"nats://127.0.0.1:%d"`, routes))
		require.NoError(b, os.WriteFile(filepath.Join(cmd.Dir, "nats.conf"), []byte(text), 0o600))
		c.nodes = append(c.nodes, startDaemon(b, cmd, os.Kill))
	}
	for i, node := range c.nodes {
		node.await(b, "the cluster to form", func() bool { return answers200(fmt.Sprintf("http://127.0.0.1:%d/healthz", monitors[i])) })
	}
	// With nats.monitoring, Motlan checks for itself that each node syncs every write.
	replicated := fmt.Sprintf("nats: {replicas: %d, monitoring: [%s]}", nodes, list(`"http://127.0.0.1:%d"`, monitors))
	c.motlan = installMotlan(b, w, rig.NewOutside(b, list("nats://127.0.0.1:%d", clients)), 1, replicated)
	return c
}

func list(format string, ports []int) string {
	var items []string
	for _, port := range ports {
		items = append(items, fmt.Sprintf(format, port))
	}
	return strings.Join(items, ",")
}

func (c *clustered) roots() []int {
	pids := c.motlan.roots()
	for _, node := range c.nodes {
		pids = append(pids, node.process.Pid)
	}
	return pids
}

func (c *clustered) remove() {
	c.motlan.remove()
	for _, node := range c.nodes {
		node.stop()
	}
	require.NoError(c.b, os.RemoveAll(c.dir))
}
