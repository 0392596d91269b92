package app

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const mib = 1 << 20

func TestTheHeapsRoomFollowsTheWorkOfACollection(t *testing.T) {
	assert.Equal(t, 100, gcPercent(16*mib, 12*mib, 1), "an idle shop")
	assert.Equal(t, 50, gcPercent(96*mib, 24*mib, 1), "under load, with block caches")
	assert.Equal(t, 76, gcPercent(160*mib, 32*mib, 200), "many shops")
	assert.Equal(t, 26, gcPercent(400*mib, 256*mib, 1), "a large ledger")
	assert.Equal(t, 10, gcPercent(2000*mib, 24*mib, 1), "large messages")
}

func TestTheMemoryLimitIsWithinTheBoundUnlessTheHeapNeedsMore(t *testing.T) {
	for _, runs := range []int64{0, 1_500_000, 15_000_000} {
		const outsideGo = 96 * mib
		assert.Less(t, memoryLimit(170*mib+300*runs, 60*mib+40*runs, runs)+outsideGo, 512*mib+500*runs)
	}
	assert.EqualValues(t, 2250*mib, memoryLimit(2000*mib, 50*mib, 0), "large messages")
}
