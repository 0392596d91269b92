package bustest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
)

const clusterSize = 3

// A Cluster is three nats-servers in this process, until the test ends.
type Cluster struct {
	// Nodes holds those that have been started.
	Nodes []*server.Server

	tb     testing.TB
	routes []net.Listener // keep the route ports until their nodes start
}

// NewCluster starts this many of the three nodes, and does not wait for an election.
func NewCluster(tb testing.TB, started int) *Cluster {
	tb.Helper()
	c := &Cluster{tb: tb}
	for range clusterSize {
		listener := reservePort(tb)
		tb.Cleanup(func() { _ = listener.Close() })
		c.routes = append(c.routes, listener)
	}
	for range started {
		c.StartNext()
	}
	return c
}

// reservePort stays below the ports that the system hands out. It would give one of those to any outgoing
// connection, in the moment between the reservation's end and the node's start.
func reservePort(tb testing.TB) (listener net.Listener) {
	const first, count = 20_000, 12_000
	var err error
	for range 100 {
		if listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", first+rand.IntN(count))); err == nil {
			break
		}
	}
	require.NoError(tb, err)
	return listener
}

// StartNext starts one more node.
func (c *Cluster) StartNext() {
	c.tb.Helper()
	var routes []string
	for _, route := range c.routes {
		routes = append(routes, "nats://"+route.Addr().String())
	}
	own := c.routes[len(c.Nodes)]
	require.NoError(c.tb, own.Close())
	c.Nodes = append(c.Nodes, Outside(c.tb, func(o *server.Options) {
		o.ServerName, o.Routes = fmt.Sprint("node-", len(c.Nodes)+1), server.RoutesFromStr(strings.Join(routes, ","))
		o.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: own.Addr().(*net.TCPAddr).Port}
	}))
}

// URL lists the started nodes, for nats.url.
func (c *Cluster) URL() string {
	var urls []string
	for _, node := range c.Nodes {
		urls = append(urls, node.ClientURL())
	}
	return strings.Join(urls, ",")
}

// Outside starts a server that is not Motlan's own, on a free port, until the test ends. adjust may be nil.
func Outside(tb testing.TB, adjust func(*server.Options)) *server.Server {
	tb.Helper()
	options := &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: tb.TempDir(), SyncAlways: true, MaxPayload: 16 << 20,
	}
	if adjust != nil {
		adjust(options)
	}
	s, err := server.NewServer(options)
	require.NoError(tb, err)
	s.Start()
	tb.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	require.True(tb, s.ReadyForConnections(time.Minute))
	return s
}
