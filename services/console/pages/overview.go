package pages

import (
	"errors"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/phrase"
)

type summary struct {
	api.Status
	Alerts  []api.Alert
	Sources []api.Heard
	Charts  []chart
}

func overview(v *visit) error {
	status, statusErr := v.client.Status(v.ctx())
	alerts, alertsErr := v.client.Alerts(v.ctx())
	activity, activityErr := v.client.Activity(v.ctx(), api.ActivityQuery{Shop: v.Shop})
	if err := errors.Join(statusErr, alertsErr, activityErr); err != nil {
		return err
	}
	if v.Shop != "" {
		i := slices.IndexFunc(status.Shops, func(s api.ShopStatus) bool { return s.Shop == v.Shop })
		if i < 0 {
			return errNotFound
		}
		status.Figures, status.Shops = status.Shops[i].Figures, status.Shops[i:i+1]
		alerts.Alerts = slices.DeleteFunc(alerts.Alerts, func(a api.Alert) bool { return a.Shop != v.Shop && a.Shop != "" })
	}
	now := time.Now().In(v.zone(v.Shop))
	return v.render("overview", summary{status, alerts.Alerts, activity.Sources, []chart{
		v.plot(v.T("chart.day"), activity.Hours, lastHours(now), phrase.Clock),
		v.plot(v.T("chart.month"), activity.Hours, lastDays(now), phrase.Day),
	}})
}

func pause(v *visit) error {
	to, err := v.client.Pause(v.ctx(), v.r.PathValue("shop"), v.r.PathValue("name"), api.Remark{Note: v.Param("note")})
	if err != nil {
		return err
	}
	return v.redirect(v.Back(), v.T("done.pause", "To", to.Name))
}

func resume(v *visit) error {
	to, err := v.client.Resume(v.ctx(), v.r.PathValue("shop"), v.r.PathValue("name"))
	if err != nil {
		return err
	}
	return v.redirect(v.Back(), v.T("done.resume", "To", to.Name))
}
