package baddays_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// The timeout and the ack wait are longer than the test, so whatever waited for either would never be written.
func TestAfterAKillOnlyRunsInDoubtWait(t *testing.T) {
	t.Parallel()
	const orders = 200
	site := rig.New(t, rig.Shop, rig.Kho("timeout: 1h"), "nats: {ack_wait: 1h}")
	site.Warehouse.Follow(standin.Always(standin.Commit(rig.Hang)))
	p := site.Serve()
	site.SendOrders("hoa-my", 1, orders/2)
	awaitSlips(site, inFlight)
	site.SendOrders("hoa-my", orders/2+1, orders) // the last of these are being classified
	p.Kill()

	site.Warehouse.Follow(nil)
	site.Serve()
	site.AwaitRuns("state=done", orders-inFlight)
	lost, duplicated := rig.WrongCounts(site.Warehouse, 1, orders)
	require.Empty(t, lost)
	require.Empty(t, duplicated)
	require.Len(t, site.Runs("state=running"), inFlight)
}

func TestALogThatNobodyReadsStopsNeitherOrdersNorSIGTERM(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	log, pipe, err := os.Pipe()
	require.NoError(t, err)
	defer log.Close()
	serve := exec.CommandContext(t.Context(), rig.Binary(), "serve")
	serve.Dir, serve.Env, serve.Stderr = site.Dir, append(os.Environ(), site.Env...), pipe
	require.NoError(t, serve.Start())
	ended := make(chan error, 1)
	go func() { ended <- serve.Wait() }()
	var ready rig.LogLine
	for lines := bufio.NewScanner(log); ready.Message != "ready"; {
		require.True(t, lines.Scan())
		require.NoError(t, json.Unmarshal(lines.Bytes(), &ready), lines.Text())
	}
	go func() { // fills the pipe at once, and waits there until the test ends
		_, _ = pipe.Write(make([]byte, 2<<20))
		_ = pipe.Close()
	}()

	shop := standin.Shop{URL: "http://" + ready.Hooks + "/hooks/hoa-my/web", Secret: rig.Secret}
	for id := range int64(3 * inFlight) {
		_, err := shop.Send(t.Context(), standin.NewOrder(id).Created())
		require.NoError(t, err)
		site.Await("the slip", func() bool { return len(site.Warehouse.Slips("slips", strconv.FormatInt(id, 10))) == 1 })
	}
	require.NoError(t, serve.Process.Signal(syscall.SIGTERM))
	site.Await("the process to end", func() bool { return len(ended) > 0 })
	require.NoError(t, <-ended)
}
