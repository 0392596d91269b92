package console

import (
	"cmp"
	"maps"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/gate"
)

// shownDestinations lists the shop's own destinations and the channels that its steps call.
func shownDestinations(c *config.Config, shop *config.Shop) []*config.Destination {
	all := slices.AppendSeq(c.DestinationsOf(shop), maps.Values(shop.Destinations))
	slices.SortFunc(all, func(a, b *config.Destination) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(all)
}

func destinationStatus(who person, c *config.Config, to *config.Destination, shop counts) (api.DestinationStatus, error) {
	g, err := shop.gates.Of(to)
	if err != nil {
		return api.DestinationStatus{}, err
	}
	s := api.DestinationStatus{
		Name: to.Name, Shared: isChannel(c, to), Shut: shutReasons(who, c, to, g.For(shop.id).Shut(shop.now)),
		BudgetCalls: to.Budget.Calls, BudgetMoney: to.Budget.Money,
	}
	s.Open = len(s.Shut) == 0
	if who.controls(c, to) {
		s.CallsToday, s.CostToday = g.Spent(shop.now)
	}
	for _, backlog := range shop.backlogs {
		if backlog.Destination == to.Name {
			s.Waiting, s.Running, s.LongestWaitSeconds = backlog.Runs-backlog.Running, backlog.Running, shop.waited(backlog)
		}
	}
	for _, pile := range shop.piles {
		if f, ok := flow.Find(c, pile.Shop, pile.Flow); ok {
			if call := f.CallFor(pile.Step, pile.Direction); call != nil && call.To == to.Name {
				s.AwaitingPerson += pile.Runs
			}
		}
	}
	return s, nil
}

func shutReasons(who person, c *config.Config, to *config.Destination, reasons []gate.Reason) []api.Shut {
	shut := []api.Shut{}
	for _, reason := range reasons {
		if !who.controls(c, to) {
			reason.By, reason.Note = "", ""
		}
		shut = append(shut, api.Shut(reason))
	}
	return shut
}
