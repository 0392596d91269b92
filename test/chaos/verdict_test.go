//go:build chaos

package chaos

import (
	"fmt"
	"maps"
	"slices"

	"github.com/motlan/motlan/internal/cli/standin"
)

// A flaw is a way to break one of the six promises.
type flaw string

const (
	lost      flaw = "lost"
	twice     flaw = "written twice"
	invented  flaw = "never ordered"
	untold    flaw = "told to nobody"
	restarted flaw = "restarted without a person"
	delayed   flaw = "delayed by another shop"
	wrong     flaw = "wrong without an inbox item"
)

var flaws = []flaw{lost, twice, invented, untold, restarted, delayed, wrong}

// A verdict lists the cases of each flaw that has any.
type verdict map[flaw][]string

func (v verdict) add(f flaw, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(v[f], text) {
		v[f] = append(v[f], text)
	}
}

// compare holds the books against the orders' newest versions. Motlan's only say is its inbox, which may excuse
// a page that is missing or out of date, but never a second write.
func (v verdict) compare(orders map[string]*life, pages map[page][]standin.Slip, inbox map[string]run) {
	for p, slips := range pages {
		if l := orders[p.order]; l == nil || !slices.Contains(stepsOf[l.shop.flow], p.step) {
			v.add(invented, "%s", p)
		}
		refs := map[string]bool{} // a write that is made only once for an order has the empty one
		for _, slip := range slips {
			refs[slip.Ref] = true
		}
		if len(refs) < len(slips) {
			v.add(twice, "%s", p)
		}
	}
	for order, l := range orders {
		for _, step := range stepsOf[l.shop.flow] {
			p := page{step, order}
			var items []standin.Item
			for _, slip := range pages[p] {
				items = append(items, slip.Items...)
			}
			switch held, due := total(items), l.due(step); {
			case maps.Equal(held, due), inbox[order].accountsFor(step):
			case len(pages[p]) == 0:
				v.add(lost, "%s", p)
			default:
				v.add(wrong, "%s holds %v, not %v", p, held, due)
			}
		}
	}
}

// accountsFor reports whether the inbox says that a step's book may differ. A dead letter holds all of its run.
func (r run) accountsFor(step string) bool {
	for _, d := range r.Differences {
		if d.Step == step {
			return true
		}
	}
	return r.State == "dead"
}

// cause says why the run is in the inbox.
func (r run) cause() string {
	if r.State == "dead" || len(r.Differences) == 0 {
		return fmt.Sprintf("%s at %s/%s: %s", r.Class, r.Flow, r.Step, r.Reason)
	}
	d := r.Differences[0]
	return fmt.Sprintf("changed at %s/%s, %s: %s", r.Flow, d.Step, d.Cause, d.Why)
}
