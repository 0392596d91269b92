package run

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestAMarkAheadOfAMoveHoldsTheShopAndChangesNothingElse(t *testing.T) {
	moves, restore := &pb.Moves{}, &pb.Restore{Until: timestamppb.Now()}
	require.True(t, MarkMovingIn(moves, "in"))
	require.True(t, MarkMovingOut(moves, "out"))
	require.Same(t, restore, RestoreOfShop(restore, moves.Shops["in"]))
	require.Zero(t, BackedUpAt(moves, "out"), "or a reload would remove runs that no backup has")
	for shop, why := range map[string]string{"in": "move.awaited", "out": "move.left"} {
		require.Equal(t, why, HeldByMove(moves, shop).ID())
		require.True(t, CancelMove(moves, shop))
		require.Zero(t, HeldByMove(moves, shop))
	}
}

func TestAMarkReplacesNeitherARestoreNorABackup(t *testing.T) {
	at := time.Date(2027, 2, 5, 9, 0, 0, 0, time.UTC)
	moves := &pb.Moves{
		Shops: map[string]*pb.Move{"in": {BeganAt: timestamppb.New(at)}},
		Left:  map[string]*timestamppb.Timestamp{"out": timestamppb.New(at)},
	}
	require.False(t, MarkMovingIn(moves, "in"))
	require.False(t, CancelMove(moves, "in"))
	require.Equal(t, "move.unfinished", HeldByMove(moves, "in").ID())
	require.False(t, MarkMovingOut(moves, "out"))
	require.Equal(t, at, BackedUpAt(moves, "out"))
}
