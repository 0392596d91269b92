package pages

import (
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/gate"
)

func showShop(v *visit) error {
	shop, err := v.client.Shop(v.ctx(), v.r.PathValue("shop"))
	if err != nil {
		return err
	}
	v.Shop = shop.Shop
	return v.render("shop", shop)
}

// HasPublicURL says whether the webhook URLs are those that a platform can reach.
func (v *visit) HasPublicURL() bool { return v.Config.Get().Server.PublicURL != "" }

// IsPaused reports whether a destination is.
func (v *visit) IsPaused(d api.DestinationStatus) bool {
	return slices.ContainsFunc(d.Shut, func(s api.Shut) bool { return s.Kind == gate.Paused })
}

// firstTroubles is how many troubles a page shows before it folds the rest.
const firstTroubles = 6

// Fold parts the troubles that are shown from those that are folded.
func (v *visit) Fold(all []api.Trouble) (parts struct{ Shown, Folded []api.Trouble }) {
	n := min(len(all), firstTroubles)
	parts.Shown, parts.Folded = all[:n], all[n:]
	return parts
}

func pause(v *visit) error {
	shop := v.r.PathValue("shop")
	to, err := v.client.Pause(v.ctx(), shop, v.r.PathValue("name"), api.Remark{Note: v.Param("note")})
	if err != nil {
		return err
	}
	return v.redirect(v.Back(), v.T("done.pause", "To", v.DestinationName(shop, to.Name)))
}

func resume(v *visit) error {
	shop := v.r.PathValue("shop")
	to, err := v.client.Resume(v.ctx(), shop, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	return v.redirect(v.Back(), v.T("done.resume", "To", v.DestinationName(shop, to.Name)))
}

func pauseShop(v *visit) error {
	shop, err := v.client.PauseShop(v.ctx(), v.r.PathValue("shop"), api.PauseShop{Remark: api.Remark{Note: v.Param("note")}})
	if err != nil {
		return err
	}
	return v.redirect(v.Back(), v.T("done.pause", "To", v.ShopName(shop.Shop)))
}

func resumeShop(v *visit) error {
	shop, err := v.client.ResumeShop(v.ctx(), v.r.PathValue("shop"), api.ResumeShop{})
	if err != nil {
		return err
	}
	return v.redirect(v.Back(), v.T("done.resume", "To", v.ShopName(shop.Shop)))
}

func discardRejected(v *visit) error {
	done, err := v.client.DiscardRejected(v.ctx(), v.r.PathValue("shop"), v.r.PathValue("name"))
	if err != nil {
		return err
	}
	return v.redirect(v.Back(), v.T("shop.discarded", "Count", done.Discarded))
}
