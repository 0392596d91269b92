package pages

import (
	"slices"

	"github.com/motlan/motlan/internal/api"
)

type story struct {
	api.RunDetail
	Timeline []entry
	Revealed bool
}

// Triable says whether to offer "try now".
func (s story) Triable() bool { return triable(s.Run) }

// Superseded says that the record shown is the one that arrived, and that a person's correction took its place.
func (s story) Superseded() bool {
	return !s.FinishedAt.IsZero() && s.Record != nil && slices.ContainsFunc(s.Decisions, correctsRecord)
}

func correctsRecord(d api.Decision) bool { return d.Corrected && d.Action == "replay" }

func showRun(v *visit) error {
	r, err := v.client.Run(v.ctx(), v.r.PathValue("id"))
	if err != nil {
		return err
	}
	return v.render("run", story{r, v.timeline(r), false})
}

func reveal(v *visit) error {
	r, err := v.client.Reveal(v.ctx(), v.r.PathValue("id"), api.Remark{Note: v.Param("note")})
	if err != nil {
		return err
	}
	return v.render("run", story{r, v.timeline(r), true})
}
