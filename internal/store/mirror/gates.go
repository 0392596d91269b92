package mirror

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Gates is for callers that read every destination, where gatestore.Store would make a request for each.
type Gates struct{ bucket *Mirror }

// OfGates returns a mirror of the GATES bucket.
func OfGates(b *bus.Bus) Gates { return Gates{Of(b, bus.Gates)} }

// Read returns all gates in their current state.
func (g Gates) Read(ctx context.Context) (GateSet, error) { return g.bucket.Read(ctx) }

// A GateSet is one reading of all gates.
type GateSet map[string]kv.Entry

// Of returns a destination's gate. One that was never used is open.
func (s GateSet) Of(to *config.Destination) (_ gate.Gate, err error) {
	record := new(pb.Gate)
	if entry, used := s[to.ID]; used {
		err = kv.Unmarshal(entry.Value, record)
	}
	return gate.Gate{Gate: record, To: to}, err
}
