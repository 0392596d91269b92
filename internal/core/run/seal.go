package run

import (
	"slices"

	"github.com/motlan/motlan/internal/core/mask"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Seal puts a hash in place of an item's key. The hash is the id that a value of `once` has in the ledger anyway.
func Seal(r *pb.Run, item *pb.Step) {
	for _, d := range r.Decisions {
		if UnitAt(d.Death).Write() == UnitOf(item) {
			d.Death.Item = mask.Hidden
		}
	}
	rename(item, OnceID(r, UnitOf(item)), true)
}

// unseal gives a step's sealed items their keys back, if those are among keys.
func unseal(r *pb.Run, s *pb.Step, keys []string) {
	if !slices.ContainsFunc(s.Items, (*pb.Step).GetSealed) {
		return
	}
	byHash := make(map[string]string, len(keys))
	for _, key := range keys {
		byHash[OnceID(r, Unit{Step: s.Name, Item: key})] = key
	}
	for _, item := range s.Items {
		if key, found := byHash[item.Item]; found && item.Sealed {
			rename(item, key, false)
		}
	}
}

func rename(item *pb.Step, key string, sealed bool) {
	item.Item, item.Sealed = key, sealed
	for _, correction := range item.Corrections {
		correction.Item, correction.Sealed = key, sealed
	}
}

// findValue is Find for a value of `once`, which may be sealed.
func findValue(r *pb.Run, u Unit) *pb.Step {
	if s := Find(r, u); s != nil {
		return s
	}
	if s := Find(r, Unit{Step: u.Step, Item: OnceID(r, u)}); s.GetSealed() {
		return s
	}
	return nil
}

// OnceIDOf is OnceID for one of the run's items, which may be sealed.
func OnceIDOf(r *pb.Run, item *pb.Step) string {
	if item.Sealed {
		return item.Item
	}
	return OnceID(r, UnitOf(item))
}
