package pages

import (
	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
)

func inbox(v *visit) error {
	box, err := v.client.Inbox(v.ctx(), api.InboxQuery{
		Shop: v.Shop, Flow: v.Param("flow"), Class: v.Param("class"), Cursor: v.Param("cursor"),
	})
	if err != nil {
		return err
	}
	return v.render("inbox", box)
}

// deadRuns asks for the dead runs that the request's filters pick, oldest first.
func (v *visit) deadRuns(limit int) api.RunQuery {
	return api.RunQuery{
		Shop: v.Shop, Flow: v.Param("flow"), Class: v.Param("class"), State: run.Dead.Name(), Oldest: true,
		Page: api.Page{Limit: limit},
	}
}
