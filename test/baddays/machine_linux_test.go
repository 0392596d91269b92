package baddays_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// outlastFault plays a fault of the machine while some calls are unanswered and more orders wait. The step has
// no guard, so an answer that is forgotten would become a dead letter.
func outlastFault(t *testing.T, site *rig.Site, why string, begin func(*rig.Process) (end func())) {
	release := holdReplies(site, `{"note": "`+strings.Repeat("x", 20_000)+`"}`) // more than the rest of any page
	p := site.Serve()
	site.SendOrders("hoa-my", 1, 30)
	awaitSlips(site, inFlight)

	end := begin(p)
	release()
	site.Await("the store to stop", func() bool { return len(p.Logged("stopping the store")) > 0 })
	awaitStalled(t, site, p, why)
	receipt, err := p.Shop("hoa-my").Send(t.Context(), standin.NewOrder(31).Created())
	require.NoError(t, err)
	require.Equal(t, http.StatusServiceUnavailable, receipt.Status)
	p.Signal(unix.SIGHUP)

	end()
	awaitRecovery(t, site, p)
	site.Await("the reload that was asked for meanwhile", func() bool { return len(p.Logged("reloaded")) > 0 })
	site.SendOrders("hoa-my", 1, 40)
	site.AwaitRuns("state=done", 40) // from the index
	site.RequireOnce(1, 40)
	require.Empty(t, lossesOf(t, site))
	p.Stop()
}

func TestAFullDiskIsToldAndOutlasted(t *testing.T) {
	if !mayMount(t) {
		return
	}
	site := rig.New(t, rig.Shop, rig.Kho("timeout: 1m"))
	d := smallDisk(t, site, 32<<20)
	outlastFault(t, site, "disk", func(*rig.Process) func() { return d.fill() })
}

func TestRunningOutOfDescriptorsIsToldAndOutlasted(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho("timeout: 1m"))
	outlastFault(t, site, "", func(p *rig.Process) func() {
		var usual unix.Rlimit
		require.NoError(t, unix.Prlimit(p.PID, unix.RLIMIT_NOFILE, nil, &usual))
		site.Await("the descriptors to run out", func() bool { // one may be closed just after it was seen
			if len(p.Logged("work has stopped")) > 0 {
				return true
			}
			require.NoError(t, unix.Prlimit(p.PID, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: firstFreeDescriptor(p), Max: usual.Max}, nil))
			return false
		})
		return func() { require.NoError(t, unix.Prlimit(p.PID, unix.RLIMIT_NOFILE, &usual, nil)) }
	})
}

// firstFreeDescriptor is the limit under which a process can open nothing more. It is never lower than the
// descriptors that a process has from its start, so that those which it frees later are of use to it.
func firstFreeDescriptor(p *rig.Process) uint64 {
	for n := uint64(24); ; n++ {
		if _, err := os.Lstat(fmt.Sprintf("/proc/%d/fd/%d", p.PID, n)); err != nil {
			return n
		}
	}
}
