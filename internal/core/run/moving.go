package run

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The two installations of a move never talk to each other, so each keeps its own mark on the shop. A mark that is set
// ahead of the restore or the backup has no time yet: it is an empty Move, or a zero time in Left.

// HeldByMove says why nothing of a shop may go on in this installation, or is zero. Its memory may not be here yet, or
// only half of it, or another installation may have taken over.
func HeldByMove(moves *pb.Moves, shop string) phrase.Phrase {
	switch move := moves.GetShops()[shop]; {
	case AwaitsRestore(move):
		return phrase.New("move.awaited")
	case move != nil && !move.Finished:
		return phrase.New("move.unfinished")
	case moves.GetLeft()[shop] != nil:
		return phrase.New("move.left")
	}
	return phrase.Phrase{}
}

// AwaitsRestore reports whether a shop is to be moved here, and its restore has not begun.
func AwaitsRestore(move *pb.Move) bool { return move != nil && move.BeganAt == nil }

// MarkMovingIn holds a shop until its restore has finished. It changes nothing once that has begun.
func MarkMovingIn(moves *pb.Moves, shop string) (changed bool) {
	if moves.Shops[shop] != nil {
		return false
	}
	if moves.Shops == nil {
		moves.Shops = map[string]*pb.Move{}
	}
	moves.Shops[shop] = &pb.Move{}
	return true
}

// MarkMovingOut holds a shop that may go on in another installation. It keeps the time of a backup of the shop.
func MarkMovingOut(moves *pb.Moves, shop string) (changed bool) {
	if moves.Left[shop] != nil {
		return false
	}
	if moves.Left == nil {
		moves.Left = map[string]*timestamppb.Timestamp{}
	}
	moves.Left[shop] = &timestamppb.Timestamp{}
	return true
}

// CancelMove takes a shop's marks back. A restore that has begun stays, since it may have stored some of the runs.
func CancelMove(moves *pb.Moves, shop string) (changed bool) {
	if AwaitsRestore(moves.Shops[shop]) {
		delete(moves.Shops, shop)
		changed = true
	}
	_, left := moves.Left[shop]
	delete(moves.Left, shop)
	return changed || left
}

// BackedUpAt is when a shop that has left was backed up by itself. It is zero if no such backup is known.
func BackedUpAt(moves *pb.Moves, shop string) time.Time {
	if at := moves.GetLeft()[shop]; at.GetSeconds() != 0 {
		return at.AsTime()
	}
	return time.Time{}
}
