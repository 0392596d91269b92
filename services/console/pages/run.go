package pages

import (
	"slices"
	"unicode/utf8"

	"github.com/motlan/motlan/internal/api"
)

type runPage struct {
	api.RunDetail
	Timeline []entry
	Revealed bool
}

// CanTryNow says whether to offer "try now".
func (s runPage) CanTryNow() bool { return canTryNow(s.Run) }

// Superseded says that the record shown is the one that arrived, and that a person's correction took its place.
func (s runPage) Superseded() bool {
	return !s.FinishedAt.IsZero() && s.Record != nil && slices.ContainsFunc(s.Decisions, correctsRecord)
}

func correctsRecord(d api.Decision) bool { return d.Corrected && d.Action == "replay" }

func showRun(v *visit) error {
	r, err := v.client.Run(v.ctx(), v.r.PathValue("id"))
	if err != nil {
		return err
	}
	return v.render("run", runPage{r, v.timeline(r), false})
}

func reveal(v *visit) error {
	r, err := v.client.Reveal(v.ctx(), v.r.PathValue("id"), api.Remark{Note: v.Param("note")})
	if err != nil {
		return err
	}
	return v.render("run", runPage{r, v.timeline(r), true})
}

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
