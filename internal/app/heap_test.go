package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheHeapsRoomFollowsTheWorkOfACollection(t *testing.T) {
	const mib = 1 << 20
	assert.Equal(t, 100, gcPercent(16*mib, 12*mib), "an idle shop")
	assert.Equal(t, 50, gcPercent(128*mib, 24*mib), "under load, with block caches")
	assert.Equal(t, 150, gcPercent(400*mib, 232*mib), "a large ledger")
	assert.Equal(t, 10, gcPercent(2000*mib, 24*mib), "large messages")
}
