package baddays_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// A link passes connections on to a server, unless it is cut.
type link struct {
	net.Listener
	mu    sync.Mutex
	isCut bool
	conns []net.Conn
}

func openLink(t *testing.T, server string) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := &link{Listener: listener}
	t.Cleanup(func() { _ = l.Close(); l.cut(true) })
	go func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			l.pass(near, server)
		}
	}()
	return l
}

func (l *link) pass(near net.Conn, server string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isCut {
		if far, err := net.Dial("tcp", server); err == nil {
			l.conns = append(l.conns, near, far)
			go func() { _, _ = io.Copy(near, far) }()
			go func() { _, _ = io.Copy(far, near) }()
			return
		}
	}
	_ = near.Close()
}

func (l *link) cut(isCut bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.isCut, l.conns = isCut, nil
}

func TestAProcessThatMissesAReloadIsNamedAndCatchesUpBeforeItActs(t *testing.T) {
	t.Parallel()
	const via = `nats: {url: "nats://${VIA}"}`
	site := rig.NewSplit(t, rig.Shop)
	server := site.JetStream().Conn().ConnectedAddr()
	toWriter := openLink(t, server)
	site.Configure(via)
	site.Env = append(site.Env, "VIA="+server)
	site.Serve("receiver", "classifier", "console")
	site.Env = append(site.Env, "VIA="+toWriter.Addr().String())
	writer := site.Serve("writer")
	require.NotContains(t, site.MustRun("reload"), "old config")

	toWriter.cut(true)
	site.Configure(via, `
flows:
  stock-slip:
    steps:
      - {name: slip, to: kho, path: /slips, body: {order: .id}}
      - {name: invoice, to: kho, path: /invoices, body: {order: .id}}`)
	said := site.MustRun("reload")
	require.Contains(t, said, fmt.Sprintf("(pid %d) still has the old config", writer.PID))
	require.Equal(t, 1, strings.Count(said, "still has"))
	site.SendOrders("hoa-my", 1, 20)
	site.AwaitClassified()

	toWriter.cut(false)
	site.AwaitRuns("state=done", 20)
	site.RequireOnce(1, 20)
	require.Len(t, site.Warehouse.Slips("invoices", ""), 20)
}
