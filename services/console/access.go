package console

import (
	"cmp"
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/user"
)

// This file decides who may do and see what. The pages are clients of the API, so it holds for them too.

// A person is the caller of an operation. The zero person may do nothing.
type person struct {
	Name string
	user.Grant
}

// minRole is the lowest role that may call each operation. One that is not listed is for admins, who see every shop.
// List one only if its path names the run or the shop, or if it limits its answer to the shops that the caller sees.
var minRole = map[string]pb.Role{
	"get-me": user.Viewer, "get-status": user.Viewer, "get-activity": user.Viewer, "list-alerts": user.Viewer,
	"get-shop": user.Viewer, "list-history": user.Viewer,
	"get-inbox": user.Viewer, "list-runs": user.Viewer, "search-runs": user.Viewer, "get-run": user.Viewer,
	"list-events": user.Viewer, "search-events": user.Viewer, "get-event": user.Viewer, "list-reconciliations": user.Viewer,
	"get-batch": user.Viewer, "get-report": user.Viewer, "export-runs": user.Viewer, "export-search": user.Viewer,

	"replay-run": user.Operator, "confirm-run": user.Operator, "dismiss-run": user.Operator,
	"assign-run": user.Operator, "reveal-run": user.Operator, "replay-runs": user.Operator, "dismiss-runs": user.Operator,
	"approve-run": user.Operator, "reject-run": user.Operator, "confirm-runs": user.Operator,
	"pause": user.Operator, "resume": user.Operator, "pause-shop": user.Operator, "resume-shop": user.Operator,
	"discard-rejected": user.Operator,
	"reverify":         user.Operator, "rerun": user.Operator, "reconcile": user.Operator, "poll": user.Operator,
}

// A call is an operation, with the run or the shop that its path names.
type call struct{ operation, run, shop string }

// authorize runs before every operation. A run or shop that p may not see is refused as if it did not exist.
func (p person) authorize(c *config.Config, asked call) error {
	if least := cmp.Or(minRole[asked.operation], user.Admin); p.Role < least {
		return needsRole(least)
	}
	if asked.run != "" && !p.Sees(run.ShopOf(asked.run)) {
		return errNoRun
	}
	if asked.shop != "" {
		return p.checkShop(c, asked.shop)
	}
	return nil
}

func needsRole(least pb.Role) error {
	return forbidden(phrase.New("refusal.needs_role", "Role", least.Name()))
}

// checkShop refuses a shop that p may not see. The refusal lists only the shops that p may see.
func (p person) checkShop(c *config.Config, name string) error {
	if shop := c.Shops[name]; p.SeesAll() || shop != nil && p.Sees(shop.ID()) {
		return nil
	}
	var names []string
	for _, shop := range p.shops(c) {
		names = append(names, shop.Slug)
	}
	return noSuch("shop", name, names)
}

// shops lists the config's shops that p may see.
func (p person) shops(c *config.Config) (shops []*config.Shop) {
	for _, shop := range c.Shops {
		if p.Sees(shop.ID()) {
			shops = append(shops, shop)
		}
	}
	slices.SortFunc(shops, func(a, b *config.Shop) int { return cmp.Compare(a.Slug, b.Slug) })
	return shops
}

// controls reports whether the person may pause or resume a destination, and see its spending and notes.
// All shops share a channel, so that needs access to every shop.
func (p person) controls(c *config.Config, to *config.Destination) bool {
	return p.SeesAll() || !isChannel(c, to)
}

// among is the ids of the shops that p may see, narrowed to one if shop is not empty. It is nil for every shop.
func (p person) among(shop string) []string {
	switch {
	case shop != "" && p.Sees(shop):
		return []string{shop}
	case shop != "":
		return []string{}
	case p.SeesAll():
		return nil
	}
	return append([]string{}, p.Shops...)
}

// fetchVisible limits a query to the shops that p may see. shop is a shop's id, or empty for all shops.
// Unless p sees every shop, fetch is called once for each matching shop of p.
func fetchVisible[Row any](p person, shop string, fetch func(shop string) ([]Row, error)) (rows []Row, _ error) {
	if p.SeesAll() {
		return fetch(shop)
	}
	for _, own := range p.Shops {
		if shop == "" || shop == own {
			more, err := fetch(own)
			if err != nil {
				return nil, err
			}
			rows = append(rows, more...)
		}
	}
	return rows, nil
}
