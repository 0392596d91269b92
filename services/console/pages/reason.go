package pages

import (
	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
)

// Why is the part of a dead run's reason that helps a shop owner: of a refusal, the destination's own words.
// The timeline has all of it.
func (v voice) Why(r api.Run) string {
	if r.Class == run.ClassBusiness.Name() && r.Said != "" {
		return v.T("run.answered", "Text", r.Said)
	}
	return r.Reason
}
