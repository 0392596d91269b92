// Package monitor opens the stores through which the watchdog, the console and the gauges see the installation.
package monitor

import (
	"context"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	"github.com/motlan/motlan/internal/store/mirror"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Stores holds the state of the installation. Whoever opened Index runs its Follow.
type Stores struct {
	Bus    *bus.Bus
	Ledger *ledger.Ledger
	Index  *index.Index
	Gates  *gatestore.Store
	Alerts *alertstore.Store

	allGates *mirror.Mirror
}

// Open adds the gates and the alerts to the stores that a process's services share.
func Open(ctx context.Context, b *bus.Bus, runs *ledger.Ledger, x *index.Index, log zerolog.Logger) (Stores, error) {
	gates, err := gatestore.Open(ctx, b)
	if err != nil {
		return Stores{}, err
	}
	alerts, err := alertstore.Open(ctx, b, log)
	return Stores{b, runs, x, gates, alerts, mirror.Of(b, bus.Gates)}, err
}

// ReadGates is for callers that read every destination, where Gates would make a request for each.
func (s Stores) ReadGates(ctx context.Context) (GateSet, error) { return s.allGates.Read(ctx) }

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

// OfShop returns the gates of all that a shop calls, as the shop finds them.
func (s GateSet) OfShop(c *config.Config, shop *config.Shop) (gates []gate.Gate, _ error) {
	for _, to := range c.DestinationsOf(shop) {
		g, err := s.Of(to)
		if err != nil {
			return nil, err
		}
		gates = append(gates, g.For(shop.ID()))
	}
	return gates, nil
}
