package pages

import "github.com/motlan/motlan/internal/api"

// listedChanges is how many of a reload's changes the whole history shows. The page of one config shows all.
const listedChanges = 20

func showHistory(v *visit) error {
	list, err := v.client.History(v.ctx(), api.HistoryQuery{
		Shop: v.Shop, Kind: v.Param("kind"), Config: v.Param("config"), Page: api.Page{Cursor: v.Param("cursor")},
	})
	if err != nil {
		return err
	}
	return v.render("history", list)
}

// HistoryKinds lists the history's tabs.
func (v *visit) HistoryKinds() []string {
	kinds := []string{"", "reload", "pause", "decision", "search"}
	if v.IsAdmin() && v.Shop == "" {
		return append(kinds, "user")
	}
	return kinds
}

// ListedChanges returns those of an entry's changes that this page has room for.
func (v *visit) ListedChanges(e api.HistoryEntry) []api.ConfigChange {
	if v.Param("config") != "" {
		return e.Changes
	}
	return e.Changes[:min(len(e.Changes), listedChanges)]
}
