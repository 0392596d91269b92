package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheHeapsRoomFollowsTheWorkOfACollection(t *testing.T) {
	const mib = 1 << 20
	assert.Equal(t, 100, gcPercent(16*mib, 12*mib, 0), "an idle shop")
	assert.Equal(t, 50, gcPercent(128*mib, 24*mib, 0), "under load, with block caches")
	assert.Equal(t, 150, gcPercent(400*mib, 232*mib, 2_000_000), "a large ledger")
	assert.Equal(t, 50, gcPercent(200*mib, 150*mib, 0), "much work in hand, and a small ledger")
	assert.Equal(t, 10, gcPercent(2000*mib, 24*mib, 0), "large messages")
}
