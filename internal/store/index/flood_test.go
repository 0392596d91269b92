package index

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAFloodPostponesRoundsAndNeverForLong(t *testing.T) {
	var watch floodWatch
	now := time.Unix(1e9, 0)
	for i, round := range []struct {
		sequence  uint64
		postponed bool
	}{
		{900_000, false}, // a large ledger at a start
		{900_100, false},
		{910_000, true},
		{920_000, true},
		{930_000, true},
		{940_000, true},
		{950_000, false},
		{960_000, true},
		{960_100, false},
		{5, false}, // the stream was replaced
	} {
		now = now.Add(roundEvery)
		assert.Equal(t, round.postponed, watch.observe(round.sequence, now), "round %d", i)
	}
}
