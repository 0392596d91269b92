package baddays_test

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// slipWith is a layer that gives hoa-my's slip one more field.
func slipWith(expression string) string {
	return fmt.Sprintf(`flows: {stock-slip: {steps: [{name: slip, to: kho, path: /slips, body: {order: .id, extra: %q}}]}}`, expression)
}

func TestAnExpressionThatBuildsAHugeValueStopsOnlyItsRun(t *testing.T) {
	t.Parallel()
	const shared = `reduce range(60) as $i (1; [., .])`
	huge := []string{
		`[range(1e9)]`, `reduce range(99) as $i ("x"; . + .)`, shared, shared + ` | tojson`, shared + ` | . == .`,
		`null | setpath([1e8]; 1)`, `def f: [f]; f`,
	}
	var choice strings.Builder
	for i, expression := range huge {
		fmt.Fprintf(&choice, "if .id == %d then (%s) else ", i+1, expression)
	}
	const inKey, firstSound, lastSound = 50, 101, 120
	site := rig.New(t, rig.Shop, slipWith(choice.String()+"0"+strings.Repeat(" end", len(huge))),
		fmt.Sprintf(`flows: {stock-slip: {key: 'if .id == %d then "x" * 1e9 else .id end'}}`, inKey))
	process := site.Serve()

	site.SendOrders("hoa-my", 1, len(huge))
	site.Send(standin.NewOrder(inKey).Created())
	site.SendOrders("hoa-my", firstSound, lastSound)

	for _, dead := range site.AwaitRuns("state=dead", len(huge)+1) {
		require.Equal(t, "config", dead.Class)
		require.Contains(t, dead.Reason, "MiB of memory")
	}
	site.RequireOnce(firstSound, lastSound)
	require.Equal(t, lastSound-firstSound+1, rig.TotalSlips(site.Warehouse))
	require.False(t, process.Ended())
}

func TestASoundOrderOutlivesAFreezeInItsExpression(t *testing.T) {
	t.Parallel()
	// These take turns at one core, so while one is unwritten, one is being evaluated.
	const orders = 6
	site := rig.New(t, rig.Shop, slipWith(`reduce range(100000) as $i (0; . + 1)`))
	process := site.Serve()
	site.MustRun("pause", "hoa-my", "kho")
	site.SendOrders("hoa-my", 1, orders)
	site.AwaitClassified()
	resumed := make(chan error, 1)
	go func() {
		_, err := site.Motlan("resume", "hoa-my", "kho")
		resumed <- err
	}()

	site.Await("the first slip", func() bool { return rig.TotalSlips(site.Warehouse) > 0 })
	require.NoError(t, process.Freeze())
	time.Sleep(3500 * time.Millisecond) // the fault itself
	process.Signal(syscall.SIGCONT)

	require.NoError(t, <-resumed)
	site.RequireOnce(1, orders)
	site.RequireInbox(map[string]string{})
}

func TestAStopDoesNotWaitForEndlessExpressionsOrBlameThem(t *testing.T) {
	t.Parallel()
	const orders = 20
	site := rig.New(t, rig.Shop, rig.Kho("concurrency: "+strconv.Itoa(orders)))
	site.Configure(slipWith(`def f: f; f`))
	process := site.Serve()
	site.SendOrders("hoa-my", 1, orders)
	site.AwaitClassified()
	process.Stop()

	site.Configure(slipWith(`0`))
	site.Serve()
	var dead []rig.Run
	site.Await("every run to end", func() bool {
		dead = site.Runs("state=dead")
		return len(dead)+rig.TotalSlips(site.Warehouse) == orders
	})
	require.Less(t, len(dead), orders/2, "runs that the stop waited for")
	for _, r := range dead {
		require.Contains(t, r.Reason, "more work")
	}
}
