package console

import (
	"cmp"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A cause is one part of the inbox.
type cause struct {
	index.Group
	// mixed says that it holds several groups.
	mixed bool
}

type flowClass struct {
	shop, flow string
	class      pb.Class
}

// causesOf keeps the commonest reasons of each flow and class apart, and makes one cause of the rest, as notices do.
// If a set is wanted, its groups are one cause. groups, like the result, are oldest first.
func causesOf(groups []index.Group, wanted index.CauseSet) (causes []cause) {
	apart := map[flowClass][]string{}
	for _, g := range slices.SortedStableFunc(slices.Values(groups), func(a, b index.Group) int { return b.Runs - a.Runs }) {
		if of := (flowClass{g.Shop, g.Flow, g.Class}); wanted == "" && len(apart[of]) < alert.MaxCauses {
			apart[of] = append(apart[of], string(g.Set))
		}
	}
	rest := map[flowClass]int{} // where in causes
	for _, g := range groups {
		of := flowClass{g.Shop, g.Flow, g.Class}
		if i, begun := rest[of]; slices.Contains(apart[of], string(g.Set)) {
			causes = append(causes, cause{Group: g})
		} else if begun {
			causes[i].Runs, causes[i].Set, causes[i].mixed = causes[i].Runs+g.Runs, cmp.Or(wanted, index.AllBut(apart[of])), true
		} else {
			rest[of], causes = len(causes), append(causes, cause{Group: g})
		}
	}
	return causes
}

// byClass gives what Index.Causes would.
func byClass(groups []index.Group) (causes []index.Cause) {
	places := map[index.Cause]int{}
	for _, g := range groups {
		of := index.Cause{Shop: g.Shop, Flow: g.Flow, Class: g.Class, Needs: g.Needs}
		if i, known := places[of]; known {
			causes[i].Runs += g.Runs
		} else {
			places[of], causes = len(causes), append(causes, g.Cause)
		}
	}
	return causes
}

func (g cause) shown(c *config.Config, language string) api.Cause {
	shown := api.Cause{
		Shop: flow.ShopName(c, g.Shop), Flow: flow.Name(c, g.Shop, g.Flow), Class: g.Name(), Cause: string(g.Set),
		Mixed: g.mixed, Count: g.Runs, Since: g.Since.Time, Runs: []api.Run{},
	}
	if g.Set == "" {
		return shown
	}
	shown.Reason, shown.Said = g.Reason.In(language), g.Reason.Phrase.Value(run.Said)
	if f, known := flow.Find(c, g.Shop, g.Flow); known {
		if call := f.CallFor(g.Step, g.Direction); call != nil {
			shown.DiedCalling = call.To
		}
	}
	return shown
}

type classCause struct {
	class pb.Class
	set   index.CauseSet
}

// A spread is how far one cause reaches over all shops.
type spread struct {
	shops map[string]bool
	runs  int
}

func spreadsOf(groups []index.Group) map[classCause]*spread {
	all := map[classCause]*spread{}
	for _, g := range filtered(groups, func(g index.Group) bool { return g.Set != "" }) {
		of := classCause{g.Class, g.Set}
		if all[of] == nil {
			all[of] = &spread{shops: map[string]bool{}}
		}
		all[of].shops[g.Shop], all[of].runs = true, all[of].runs+g.Runs
	}
	return all
}
