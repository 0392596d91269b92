package history

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// maxChanges is how many changed keys one entry keeps.
const maxChanges = 1000

// Reloads is the topic of every config that was put in force.
var Reloads = Topic{Installation, Reload}

// Reloaded returns the entry that says how one config differs from that which it replaced.
func Reloaded(action string, before, after *config.Config) *pb.HistoryEntry {
	changes := after.ChangesSince(before)
	e := &pb.HistoryEntry{Action: action, Config: after.ID(), Partial: len(changes) > maxChanges}
	for _, change := range changes[:min(len(changes), maxChanges)] {
		e.Changes = append(e.Changes, &pb.ConfigChange{Kind: change.Kind, Path: change.Path})
	}
	return e
}

// AddStart stores that a process started with c, unless c is the last config that is listed.
func AddStart(ctx context.Context, b *bus.Bus, c *config.Config) error {
	newest, err := last(ctx, b, Reloads)
	if err != nil || newest.Config == c.ID() {
		return err
	}
	return Add(ctx, b, Reloads, &pb.HistoryEntry{Action: "start", Config: c.ID()})
}
