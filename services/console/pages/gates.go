package pages

import "github.com/motlan/motlan/internal/api"

func pause(v *visit) error {
	to, err := v.client.Pause(v.ctx(), v.r.PathValue("shop"), v.r.PathValue("name"), api.Remark{Note: v.Param("note")})
	if err != nil {
		return err
	}
	return v.done(v.Back(), v.T("done.pause", "To", to.Name))
}

func resume(v *visit) error {
	to, err := v.client.Resume(v.ctx(), v.r.PathValue("shop"), v.r.PathValue("name"))
	if err != nil {
		return err
	}
	return v.done(v.Back(), v.T("done.resume", "To", to.Name))
}
