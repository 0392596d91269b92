//go:build chaos

package chaos

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// A verdict compares what the shops were told with what the warehouse holds. Motlan has no say in it.
type verdict struct {
	lost, doubled, invented []string // as "book/order"
}

// A duty is how often an order must be in a book.
type duty struct{ least, most int }

func dutyOf(shop, book string) duty {
	switch {
	case book == "slips", book == "invoices" && shop != bareShop:
		return duty{1, 1}
	case book == "labels" && shop == bareShop: // a step that was added on the way
		return duty{0, 1}
	}
	return duty{}
}

func compare(acknowledged map[string]string, warehouse *standin.Warehouse) (v verdict) {
	for _, book := range []string{"slips", "invoices", "labels"} {
		written := map[string]int{}
		for _, slip := range warehouse.Slips(book, "") {
			written[slip.Order]++
		}
		for order, shop := range acknowledged {
			if written[order] < dutyOf(shop, book).least {
				v.lost = append(v.lost, book+"/"+order)
			}
		}
		for order, count := range written {
			if shop, known := acknowledged[order]; !known || dutyOf(shop, book).most == 0 {
				v.invented = append(v.invented, book+"/"+order)
			} else if count > dutyOf(shop, book).most {
				v.doubled = append(v.doubled, book+"/"+order)
			}
		}
	}
	return v
}

// judge lets a person see to the dead letters, and then reads the warehouse's books.
func (w *world) judge() verdict {
	causes := w.attend(w.ended())
	assert.Empty(w.t, w.ended(), "runs that died again")
	for _, cause := range slices.Sorted(maps.Keys(causes)) {
		w.note("needed a person: %d %s", causes[cause], cause)
	}
	return compare(w.load.acknowledged, w.site.Warehouse)
}

// ended waits until every acknowledged order has a run that is done or dead, and returns the dead.
func (w *world) ended() (dead []rig.Run) {
	var status struct{ Runs map[string]int }
	defer func() { w.note("runs: %v", status.Runs) }()
	w.await("every order's run to end", func() bool {
		status.Runs = nil
		_ = json.Unmarshal([]byte(w.site.Call("GET", "/status", "").Body), &status)
		return status.Runs["done"]+status.Runs["dead"] == len(w.load.acknowledged) && sandbox.Idle(w.t.Context(), w.js)
	})
	return w.site.Runs("state=dead")
}

// attend does what a person would about each dead letter: look in the warehouse, then confirm or replay.
// It counts them by cause.
func (w *world) attend(dead []rig.Run) map[string]int {
	w.site.Warehouse.Follow(nil)
	causes := map[string]int{}
	for _, r := range dead {
		var detail struct{ Step string }
		require.NoError(w.t, json.Unmarshal([]byte(w.site.Get("/runs/"+r.ID)), &detail))
		require.NotEmpty(w.t, detail.Step, "%+v died at no step", r)
		causes[fmt.Sprintf("%s at %s/%s: %s", r.Class, r.Flow, detail.Step, r.Reason)]++
		assert.Contains(w.t, []string{"unknown", "exhausted"}, r.Class, "no fault explains %+v", r)
		if len(w.site.Warehouse.Slips(detail.Step+"s", r.Key)) == 0 {
			w.site.Post("/runs/"+r.ID+"/replay", `{"note": "not in the warehouse", "not_done": true}`)
			continue
		}
		assert.Equal(w.t, "unknown", r.Class, "the write of %+v did happen", r)
		w.site.Post("/runs/"+r.ID+"/confirm", `{"note": "seen in the warehouse", "result": {"id": "by hand"}}`)
	}
	return causes
}
