package pages

import (
	"errors"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/phrase"
)

type summary struct {
	api.Status
	Troubled, Healthy []api.ShopStatus
	// HealthyToday counts the orders of the healthy shops.
	HealthyToday int
	Charts       []chart
	// ManualOrderShare counts the last day's orders, as its chart does. The status's ManualRate counts runs, so the
	// label of each says which.
	ManualOrderShare string
}

func overview(v *visit) error {
	status, statusErr := v.client.StatusOf(v.ctx(), api.StatusQuery{Shop: v.Shop})
	activity, activityErr := v.client.Activity(v.ctx(), api.ActivityQuery{Shop: v.Shop, OnlyHours: true})
	if err := errors.Join(statusErr, activityErr); err != nil {
		return err
	}
	now := time.Now().In(v.zone(v.Shop))
	day := v.plot(v.T("chart.day"), activity.Hours, lastHours(now), phrase.Clock)
	month := v.plot(v.T("chart.month"), activity.Hours, lastDays(now), phrase.Day)
	s := summary{Status: status, Charts: []chart{day, month}, ManualOrderShare: v.Share(day.Manual, day.Orders)}
	s.Troubled, s.Healthy = status.Triage()
	for _, shop := range s.Healthy {
		s.HealthyToday += shop.OrdersToday
	}
	return v.render("overview", s)
}

// WhatIsWrong words the worst thing about a shop. It is empty for a healthy one.
func (v *visit) WhatIsWrong(shop api.ShopStatus) string {
	switch {
	case len(shop.Troubles) > 0:
		return shop.Troubles[0].Title
	case shop.Removed:
		return v.T("round.removed")
	case shop.AwaitingPerson > 0:
		return v.T("round.needs_person")
	case shop.LastHeard.IsZero():
		return v.T("overview.never")
	}
	return ""
}
