package intake

import (
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
)

// withGarbledKey adds the key that an earlier release, which ignored a form's charset, gave the record. Several
// records could share that key, so if a run has it, this record becomes a dead letter.
func withGarbledKey(f flow.Flow, a run.Arrival, garbled any) run.Arrival {
	if garbled == nil || a.Key.Kind == run.EventKey {
		return a
	}
	value, _ := f.Key.Key(garbled, f.KeyScope(f.Scope(a.Input, garbled))) // one that fails gives no key
	key, err := flow.KeyAsSent(value)
	if err != nil || key == a.Key {
		return a
	}
	reason := phrase.New("body.garbled_key", "Run", run.ID(a.Shop, a.Flow, key))
	a.OldKeys = append(a.OldKeys, run.OldKey{Key: key, Doubt: &run.Refusal{Class: run.ClassBusiness, Reason: reason}})
	return a
}
