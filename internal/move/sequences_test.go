package move

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSequencesOfAnySizeAreMappedInASmallFile(t *testing.T) {
	s, err := newSequences()
	require.NoError(t, err)
	defer func() { require.NoError(t, s.close()) }()

	afterLoss := uint64(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()) // where a lost EVENTS begins again
	moved := []uint64{afterLoss, afterLoss + 1, 1, pageLength - 1, pageLength, gone | 1}
	for i, old := range moved {
		require.NoError(t, s.set(old, uint64(i+1)))
	}
	for i, old := range moved {
		here, err := s.get(old)
		require.NoError(t, err)
		require.Equal(t, uint64(i+1), here)
	}
	for _, old := range []uint64{2, 2*pageLength + 1, afterLoss + 2, afterLoss + pageLength, gone | 2} {
		here, err := s.get(old)
		require.NoError(t, err)
		require.Zero(t, here)
	}
	info, err := s.file.Stat()
	require.NoError(t, err)
	require.Less(t, info.Size(), int64(4<<20))
}
