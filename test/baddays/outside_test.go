package baddays_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/test/internal/rig"
)

// An outsideServer keeps its port and its folder from one start to the next.
type outsideServer struct {
	*server.Server
	t    *testing.T
	dir  string
	port int
}

func newOutsideServer(t *testing.T) *outsideServer {
	s := &outsideServer{t: t, dir: filepath.Join(t.TempDir(), "store"), port: server.RANDOM_PORT}
	s.start()
	t.Cleanup(s.stop)
	return s
}

func (s *outsideServer) start() {
	var err error
	s.Server, err = server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: s.port, NoSigs: true, NoLog: true, JetStream: true, StoreDir: s.dir, SyncAlways: true,
	})
	require.NoError(s.t, err)
	s.Start()
	require.True(s.t, s.ReadyForConnections(bus.ClusterTimeout))
	s.port = s.Addr().(*net.TCPAddr).Port
}

func (s *outsideServer) stop() {
	s.Shutdown()
	s.WaitForShutdown()
}

// keepCopy returns what puts the server back to its present state.
func (s *outsideServer) keepCopy() (putBack func()) {
	s.stop()
	require.NoError(s.t, os.CopyFS(s.dir+".copy", os.DirFS(s.dir)))
	s.start()
	return func() {
		s.stop()
		require.NoError(s.t, os.RemoveAll(s.dir))
		require.NoError(s.t, os.Rename(s.dir+".copy", s.dir))
		s.start()
	}
}

// site gives its first four processes one data_dir, so they must run one after another.
func (s *outsideServer) site() *rig.Site {
	site, dataDir := rig.NewOutside(s.t, s.ClientURL(), rig.Shop, quickChecks), s.t.TempDir()
	for n := range 4 {
		require.NoError(s.t, os.Symlink(dataDir, filepath.Join(site.Dir, fmt.Sprint("process-", n+1))))
	}
	return site
}

func TestAnOutsideServerThatIsPutBackFromACopyIsFoundOut(t *testing.T) {
	t.Parallel()
	for name, running := range map[string]bool{"at a start": false, "while running": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			outside := newOutsideServer(t)
			site := outside.site()
			p := site.Serve("receiver", "classifier")
			site.SendOrders("hoa-my", 1, 2) // the copy has their jobs
			site.AwaitClassified()
			p.Stop()
			putBack := outside.keepCopy()
			p = site.Serve()
			site.SendOrders("hoa-my", 3, 4)
			site.RequireOnce(1, 4)
			p.Stop()

			site.Configure(quickDoubts)
			if running {
				site.Serve()
			}
			if putBack(); !running {
				site.Serve()
			}
			awaitTold(site, "KV_RUNS has lost records")
			awaitTold(site, "EVENTS has lost records stored between")
			site.MustRun("resume", "--all")
			resend(site, 3, 4)
			sendYounger(site, 5, 5)
			site.RequireInbox(allUnknown(1, 4))
			site.RequireOnce(1, 5)
			require.Len(t, site.Channel.Notices("damage"), 1)
		})
	}
}

func TestARestoreOrAnotherInstallationOnAnOutsideServerIsNoLoss(t *testing.T) {
	t.Parallel()
	outside := newOutsideServer(t)
	site := outside.site()
	p := site.Serve()
	site.MustRun("backup", "motlan.backup")
	site.SendOrders("hoa-my", 1, 2)
	site.RequireOnce(1, 2)
	for _, fill := range []func(){func() { site.MustRun("restore", "motlan.backup") }, func() {}} {
		p.Stop()
		outside.stop()
		require.NoError(t, os.RemoveAll(outside.dir))
		outside.start()
		fill()
		p = site.Serve()
		require.Empty(t, lossesOf(t, site))
	}
}
