package pages

import (
	"errors"
	"net/http"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
)

// previewSettling lists the writes in doubt, for a person to tick those that the destination has.
func previewSettling(v *visit) error {
	if v.Shop == "" {
		return errNotFound
	}
	query := v.deadRuns(maxBulk)
	query.Class = run.ClassUnknown.Name()
	list, err := v.client.Runs(v.ctx(), query)
	if err != nil {
		return err
	}
	return v.render("settle", list)
}

// settle confirms the ticked writes. It sends the others that the form listed again only if the person says that
// those are not there. Each answer is for the death that was shown, so a form that is sent twice does no more.
func settle(v *visit) error {
	// A bulk decision on no runs refuses whoever may not decide for the shop, even if nothing is ticked.
	if _, err := v.client.DismissAll(v.ctx(), api.Bulk{Shop: v.Shop, Runs: []string{}, DryRun: true}); err != nil {
		return err
	}
	confirmed, sent, skipped := 0, 0, 0
	for _, id := range v.r.PostForm["listed"] {
		grounds, count := v.grounds("."+id), &confirmed
		var err error
		switch {
		case grounds.Deaths == 0:
			err = errOutdated
		case slices.Contains(v.r.PostForm["run"], id):
			_, err = v.client.Confirm(v.ctx(), id, api.Confirm{Grounds: grounds})
		case v.Param("rest") == "absent":
			_, err = v.client.Replay(v.ctx(), id, api.Replay{Grounds: grounds, NotDone: true})
			count = &sent
		default:
			continue
		}
		if refused, ok := errors.AsType[*api.Error](err); ok && refused.Status < http.StatusInternalServerError {
			count = &skipped // the refusal is about that run alone
		} else if err != nil {
			return err
		}
		*count++
	}
	flash := v.T("settle.done", "Confirmed", confirmed, "Sent", sent)
	if skipped > 0 {
		flash += " " + v.T("settle.skipped", "Count", skipped)
	}
	return v.redirect(v.Back(), flash)
}
