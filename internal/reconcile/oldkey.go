package reconcile

import (
	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
)

// alias records that the run with this id is also the run of the keys that give the other ids.
func (s *survey) alias(id string, others ...string) {
	for _, other := range others {
		if other == id {
			continue
		}
		if s.aliases == nil {
			s.aliases = map[string]string{}
		}
		s.aliases[other] = id
	}
}

// composedIDs returns the ids that a stored key would give with its accents composed. The index does not keep its kind.
func composedIDs(f flow.Flow, stored string) (ids []string) {
	if text := norm.NFC.String(stored); text != stored {
		for _, kind := range []run.KeyKind{run.PlainKey, run.CompoundKey} {
			ids = append(ids, run.ID(f.Shop.ID(), f.ID(), run.Key{Text: text, Kind: kind}))
		}
	}
	return ids
}

// runOf names the run that an item of the target belongs to, whichever form of the key each has.
func (s *stock) runOf(key run.Key, old []run.OldKey) string {
	item := run.Arrival{Shop: s.flow.Shop.ID(), Flow: s.flow.ID(), Key: key, OldKeys: old}
	for _, id := range item.RunIDs() {
		if _, known := s.orders[id]; known {
			return id
		}
		if stored, known := s.aliases[id]; known {
			return stored
		}
	}
	return item.RunID()
}
