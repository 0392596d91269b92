package pages

import (
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
)

type runPage struct {
	api.RunDetail
	Timeline []entry
	Changes  []changeTable
	Revealed bool
}

func (v *visit) runPage(r api.RunDetail, revealed bool) runPage {
	return runPage{r, v.timeline(r), v.changeTables(r.Differences), revealed}
}

// CanTryNow says whether to offer "try now".
func (s runPage) CanTryNow() bool { return canTryNow(s.Run) }

// CanPutRight says whether a confirm would answer the differences, and not a death or an approval.
func (s runPage) CanPutRight() bool { return s.Needs == run.NeedsChanged && s.State != run.Dead.Name() }

func showRun(v *visit) error {
	r, err := v.client.Run(v.ctx(), v.r.PathValue("id"))
	if err != nil {
		return err
	}
	return v.render("run", v.runPage(r, false))
}

func reveal(v *visit) error {
	r, err := v.client.Reveal(v.ctx(), v.r.PathValue("id"), api.Remark{Note: v.Param("note")})
	if err != nil {
		return err
	}
	return v.render("run", v.runPage(r, true))
}

// Edited says that the record on the page is as a person corrected it.
func (s runPage) Edited() bool {
	return !s.Superseded && slices.ContainsFunc(s.Decisions, func(d api.Decision) bool {
		return len(d.Edits) > 0 && !slices.ContainsFunc(s.Versions, func(v api.Version) bool { return v.Newest && v.ReceivedAt.After(d.At) })
	})
}
