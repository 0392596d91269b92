package pages

import (
	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
)

const (
	// maxCauses is how many groups the inbox shows.
	maxCauses = 30
	// fewRuns is how many runs it shows of a group that can be decided on together, until that group is opened.
	fewRuns = 2
)

func inbox(v *visit) error {
	box, err := v.client.Inbox(v.ctx(), api.InboxQuery{
		Shop: v.Shop, Flow: v.Param("flow"), Class: v.Param("class"), Cause: v.Param("cause"), Cursor: v.Param("cursor"),
	})
	if err != nil {
		return err
	}
	return v.render("inbox", box)
}

// A group is a cause as the inbox shows it.
type group struct {
	api.Cause
	// Together says that one decision can take all of it.
	Together bool
	// Why is the reason that its runs share, if it is worth a line.
	Why string
	// Folded says that only the first few of the listed runs are left.
	Folded bool
}

// Groups lists the first causes of the inbox.
func (v *visit) Groups(causes []api.Cause) (groups []group) {
	for _, c := range causes[:min(len(causes), maxCauses)] {
		g := group{Cause: c, Together: c.Count > 1 && c.Cause != ""}
		if !c.Mixed && c.Class != run.ClassOverdue.Name() { // each of those names its step
			g.Why = v.Why(api.Run{Class: c.Class, Reason: c.Reason, Said: c.Said})
		}
		if g.Folded = g.Together && len(c.Runs) > fewRuns+1 && v.Param("cause") == ""; g.Folded {
			g.Runs, g.Next = g.Runs[:fewRuns], ""
		}
		groups = append(groups, g)
	}
	return groups
}

// Unlisted counts the runs of the causes that Groups leaves out.
func (v *visit) Unlisted(causes []api.Cause) (runs int) {
	for _, c := range causes[min(len(causes), maxCauses):] {
		runs += c.Count
	}
	return runs
}

// ToGroup is a path with what picks a group's runs.
func (v *visit) ToGroup(path string, g group, more ...string) string {
	return v.Link(path, append([]string{"shop", g.Shop, "flow", g.Flow, "class", g.Class, "cause", g.Cause.Cause}, more...)...)
}

// deadRuns asks for the dead runs that the request's filters pick, oldest first.
func (v *visit) deadRuns(limit int) api.RunQuery {
	return api.RunQuery{
		Shop: v.Shop, Flow: v.Param("flow"), Class: v.Param("class"), Cause: v.Param("cause"), State: run.Dead.Name(), Oldest: true,
		Page: api.Page{Limit: limit},
	}
}
