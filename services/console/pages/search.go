package pages

import (
	"unicode/utf8"

	"github.com/motlan/motlan/internal/api"
)

// shortSearch is the length under which a search is for a whole number: a part that short is in most of them.
const shortSearch = 3

func search(v *visit) error {
	text := v.Param("q")
	list, err := v.client.Runs(v.ctx(), api.RunQuery{
		Shop: v.Shop, State: v.Param("state"), Q: text, Whole: text != "" && utf8.RuneCountInString(text) < shortSearch,
		Page: api.Page{Cursor: v.Param("cursor")},
	})
	if err != nil {
		return err
	}
	return v.render("runs", list)
}
