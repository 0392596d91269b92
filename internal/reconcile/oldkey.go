package reconcile

import (
	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
)

// alias notes that the other ids, which come from other forms of one key, all mean the run with this id.
func (c *comparison) alias(id string, others ...string) {
	for _, other := range others {
		if other == id {
			continue
		}
		if c.aliases == nil {
			c.aliases = map[string]string{}
		}
		c.aliases[other] = id
	}
}

// composedIDs returns the ids that a stored key would give with its accents composed. The index does not keep
// the key's kind, so both kinds are tried.
func composedIDs(f flow.Flow, stored string) (ids []string) {
	if text := norm.NFC.String(stored); text != stored {
		for _, kind := range []run.KeyKind{run.PlainKey, run.CompoundKey} {
			ids = append(ids, run.ID(f.Shop.ID(), f.ID(), run.Key{Text: text, Kind: kind}))
		}
	}
	return ids
}

// runOf names the run that an item of the target belongs to, whichever form of the key each has.
func (t *targetList) runOf(key run.Key, old []run.OldKey) string {
	item := run.Arrival{Shop: t.flow.Shop.ID(), Flow: t.flow.ID(), Key: key, OldKeys: old}
	for _, id := range item.RunIDs() {
		if _, known := t.orders[id]; known {
			return id
		}
		if stored, known := t.aliases[id]; known {
			return stored
		}
	}
	return item.RunID()
}
