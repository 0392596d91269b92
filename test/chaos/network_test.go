//go:build chaos

package chaos

import (
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
)

// A network carries all NATS traffic through proxies. A cut link is silent, as a real one is: nothing is
// refused, and what was sent into it arrives once it heals.
type network struct {
	t *testing.T

	mu     sync.Mutex
	healed *sync.Cond
	cuts   map[string][]string // by host, those that it cannot reach
}

func newNetwork(t *testing.T) *network {
	n := &network{t: t, cuts: map[string][]string{}}
	n.healed = sync.NewCond(&n.mu)
	return n
}

// cut parts a host from others, in both directions.
func (n *network) cut(host string, from []string) (heal func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cuts[host] = from
	heal = sync.OnceFunc(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.cuts, host)
		n.healed.Broadcast()
	})
	n.t.Cleanup(heal)
	return heal
}

// link returns the address at which one host reaches another, wherever that listens at the time.
func (n *network) link(from, to string, target func() string) string {
	listener, err := net.Listen("tcp", standin.FreePort)
	require.NoError(n.t, err)
	n.t.Cleanup(func() { _ = listener.Close() })
	open := func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		for slices.Contains(n.cuts[from], to) || slices.Contains(n.cuts[to], from) {
			n.healed.Wait()
		}
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer near.Close()
				open()
				if far, err := net.Dial("tcp", target()); err == nil {
					go relay(near, far, open)
					relay(far, near, open)
				}
			}()
		}
	}()
	return listener.Addr().String()
}

func relay(to, from net.Conn, open func()) {
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		size, err := from.Read(buffer)
		open()
		if err != nil {
			return
		}
		if _, err := to.Write(buffer[:size]); err != nil {
			return
		}
	}
}
