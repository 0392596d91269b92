package pages

import "github.com/motlan/motlan/internal/api"

type eventsPage struct {
	api.EventList
	Text string
}

func events(v *visit, text string) error {
	return v.listEvents("events", api.EventQuery{Q: text})
}

func rejected(v *visit) error { return v.listEvents("rejected", api.EventQuery{Rejected: true}) }

func (v *visit) listEvents(name string, q api.EventQuery) error {
	q.Shop, q.Cursor = v.Shop, v.Param("cursor")
	list, err := v.client.Events(v.ctx(), q)
	if err != nil {
		return err
	}
	return v.render(name, eventsPage{list, q.Q})
}

func showEvent(v *visit) error {
	event, err := v.client.Event(v.ctx(), v.r.PathValue("id"))
	if err != nil {
		return err
	}
	return v.render("event", event)
}

func reverify(v *visit) error {
	count, err := v.client.Reverify(v.ctx(), v.r.PathValue("shop"), v.r.PathValue("name"))
	if err != nil {
		return err
	}
	return v.redirect(v.Back(), v.T("done.reverify", "Admitted", count.Admitted+count.Duplicates, "Rejected", count.Rejected))
}
