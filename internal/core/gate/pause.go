package gate

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	keptPauses = 50
	// A channel's record holds the pauses of every shop, and is stored each second.
	keptShopPauses = 5
)

// IsPaused reports whether a person has paused the destination, or at a channel the gate's shop.
func (g Gate) IsPaused() bool { return g.pause() != nil }

// PauseInForce describes that pause.
func (g Gate) PauseInForce() (_ Reason, paused bool) {
	pause := g.pause()
	if pause == nil {
		return Reason{}, false
	}
	return Reason{Kind: Paused, Since: pause.From.AsTime(), By: pause.By, Note: pause.Note}, true
}

// pause is the one in force. Of two, it is that of the whole destination.
func (g Gate) pause() *pb.Pause {
	if pause := inForce(g.Pauses); pause != nil {
		return pause
	}
	return inForce(g.pausesOfShop())
}

func (g Gate) pausesOfShop() []*pb.Pause { return g.ShopPauses[g.Shop].GetPauses() }

// ownPauses are those that Pause and Resume change: one shop's in its view of a channel, and else the destination's.
func (g Gate) ownPauses() (_ *[]*pb.Pause, kept int) {
	if g.Shop == "" || !g.IsChannel() {
		return &g.Pauses, keptPauses
	}
	if g.ShopPauses == nil {
		g.ShopPauses = map[string]*pb.ShopPauses{}
	}
	if g.ShopPauses[g.Shop] == nil {
		g.ShopPauses[g.Shop] = new(pb.ShopPauses)
	}
	return &g.ShopPauses[g.Shop].Pauses, keptShopPauses
}

func inForce(pauses []*pb.Pause) *pb.Pause {
	if n := len(pauses); n > 0 && pauses[n-1].To == nil {
		return pauses[n-1]
	}
	return nil
}

// Pause shuts the gate until Resume, and reports whether it was not paused already.
// In one shop's view of a channel, it shuts it for that shop alone.
func (g Gate) Pause(by, note string, now time.Time) bool {
	pauses, kept := g.ownPauses()
	if inForce(*pauses) != nil {
		return false
	}
	*pauses = append(*pauses, &pb.Pause{From: timestamppb.New(now), By: by, Note: note})
	*pauses = slices.Delete(*pauses, 0, max(len(*pauses)-kept, 0))
	return true
}

// InheritPause copies the pause of old, which must be paused, and reports whether it did.
// Each pause is copied only once, so a later Resume stays in force.
func (g Gate) InheritPause(old Gate, now time.Time) bool {
	pause := old.pause()
	pauses, _ := g.ownPauses()
	inherited := slices.ContainsFunc(*pauses, func(own *pb.Pause) bool { return !own.From.AsTime().Before(pause.From.AsTime()) })
	return !inherited && g.Pause(pause.By, pause.Note, now)
}

// Resume ends what Pause began, and reports whether there was a pause.
func (g Gate) Resume(now time.Time) bool {
	pauses, _ := g.ownPauses()
	pause := inForce(*pauses)
	if pause != nil {
		pause.To = timestamppb.New(now)
	}
	return pause != nil
}

// Waited is the time from since to now that was not under a person's pause.
func (g Gate) Waited(since, now time.Time) time.Duration {
	pauses := slices.Concat(g.Pauses, g.pausesOfShop())
	slices.SortFunc(pauses, func(a, b *pb.Pause) int { return a.From.AsTime().Compare(b.From.AsTime()) })
	waited, counted := now.Sub(since), since // a shop's pause and its channel's may overlap
	for _, pause := range pauses {
		end := now
		if pause.To != nil {
			end = pause.To.AsTime()
		}
		if end.After(counted) {
			waited -= max(min(end.Sub(counted), end.Sub(pause.From.AsTime())), 0)
			counted = end
		}
	}
	return waited
}
