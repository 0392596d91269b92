package baddays_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

func TestLargeRequestsOfSmallRunsWaitForRoom(t *testing.T) {
	t.Parallel()
	const large, fitting = 12, 7 // of 2 MiB each
	site := rig.New(t, rig.Shop, rig.Kho("timeout: 1m, concurrency: 16"),
		slipWith(`if .id <= 12 then reduce range(21) as $i ("x"; "\(.)\(.)") else 0 end`))
	release := holdReplies(site, `{}`)
	site.Serve()
	site.SendOrders("hoa-my", 1, large)
	awaitSlips(site, fitting)
	site.SendOrders("hoa-my", large+1, large+1)
	awaitWritten(site, large+1, large+1)
	require.Equal(t, fitting+1, rig.TotalSlips(site.Warehouse))

	release()
	site.RequireOnce(1, large+1)
}
