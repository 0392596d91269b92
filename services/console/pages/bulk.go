package pages

import (
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/run"
)

// previewed is how many runs one bulk decision takes here: each is listed, and no other is touched.
const previewed = 500

type preview struct {
	Action string
	api.RunList
}

func previewBulk(v *visit) error {
	action := v.r.PathValue("action")
	if action != "replay" && action != "dismiss" || v.Shop == "" {
		return errNotFound
	}
	list, err := v.client.Runs(v.ctx(), v.deadRuns(previewed))
	if err != nil {
		return err
	}
	list.Runs = slices.DeleteFunc(list.Runs, func(r api.Run) bool { return r.Class == run.ClassUnknown.Name() })
	return v.render("bulk", preview{action, list})
}

func decideBulk(v *visit) error {
	action, decideAll := v.r.PathValue("action"), v.client.ReplayAll
	if action == "dismiss" {
		decideAll = v.client.DismissAll
	} else if action != "replay" {
		return errNotFound
	}
	ticked := append([]string{}, v.r.PostForm["run"]...) // never nil, which would mean all
	result, err := decideAll(v.ctx(), api.Bulk{
		Shop: v.Shop, Flow: v.Param("flow"), Class: v.Param("class"), Note: v.Param("note"), Runs: ticked,
	})
	if err != nil {
		return err
	}
	flash := v.T("done.bulk_"+action, "Count", result.Count)
	if result.DiedAgain > 0 {
		flash += " " + v.T("done.bulk_again", "Count", result.DiedAgain)
	}
	if len(result.Skipped) > 0 {
		flash += " " + v.T("done.bulk_skipped", "Count", len(result.Skipped))
	}
	return v.done(v.Back(), flash)
}
