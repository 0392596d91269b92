package pages

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/edit"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
)

const (
	// maxBulk is how many runs one bulk decision takes here: each is listed, and no other is touched.
	maxBulk = 500
	// resultPatience is how long a bulk replay waits for its runs, so that a quick destination's answers are in the result.
	resultPatience = 2 * time.Second
)

// The decisions that have a page of their own for a group.
const (
	bulkReplay  = "replay"
	bulkDismiss = "dismiss"
	bulkCorrect = "correct"
)

type preview struct {
	Action string
	api.RunList
	// Why is set if all the runs have this reason.
	Why string

	// These are for a correction. Fields are those to choose from, and Previewed says that Runs are those that it fits.
	Replace   api.Replacement
	Fields    []string
	Previewed bool
	Unfit     int
	Problem   string
}

// bulk is what the request picks. With no shop that is one cause in every shop, which the API allows only to an admin.
func (v *visit) bulk() (action string, _ api.Bulk, _ error) {
	action = v.r.PathValue("action")
	b := api.Bulk{Shop: v.Shop, AllShops: v.Shop == "", Flow: v.Param("flow"), Class: v.Param("class"), Cause: v.Param("cause")}
	if !slices.Contains([]string{bulkReplay, bulkDismiss, bulkCorrect}, action) || b.AllShops && b.Cause == "" {
		return "", b, errNotFound
	}
	if action == bulkCorrect && v.r.Method == http.MethodPost {
		b.Replace = &api.Replacement{From: v.r.PostForm.Get("from"), To: v.Param("to"), Field: v.Param("field")}
	}
	return action, b, nil
}

func previewBulk(v *visit) error {
	action, b, err := v.bulk()
	if err != nil {
		return err
	}
	p := preview{Action: action}
	if p.RunList, err = v.client.Runs(v.ctx(), v.deadRuns(maxBulk)); err != nil {
		return err
	}
	p.Runs = slices.DeleteFunc(p.Runs, func(r api.Run) bool {
		return r.Class == run.ClassUnknown.Name() || r.Needs == run.NeedsApproval
	})
	if len(p.Runs) == 0 {
		return v.render("bulk", p)
	}
	differs := func(r api.Run) bool { return cmp.Or(r.Said, r.Reason) != cmp.Or(p.Runs[0].Said, p.Runs[0].Reason) }
	if !slices.ContainsFunc(p.Runs, differs) {
		p.Why = v.Why(p.Runs[0])
	}
	if action == bulkCorrect {
		if err := errors.Join(v.suggestCorrection(&p), v.previewCorrection(&p, b)); err != nil {
			return err
		}
	}
	return v.render("bulk", p)
}

// suggestCorrection offers what the oldest run's refusal points at, or else the fields that its flow reads.
func (v *visit) suggestCorrection(p *preview) error {
	r, err := v.client.Run(v.ctx(), p.Runs[0].ID)
	if refused, ok := errors.AsType[*api.Error](err); ok && refused.Status == http.StatusNotFound {
		return nil // it has gone since it was listed
	}
	record, paths := flow.Stored(string(r.Record)), r.Suspects
	if len(paths) == 0 {
		paths = r.Read
	}
	for _, path := range paths {
		field := edit.Field(record, path)
		if text, isPlain := edit.TextAt(record, path); isPlain && text != mask.Hidden && !slices.Contains(p.Fields, field) {
			if p.Fields = append(p.Fields, field); len(p.Fields) == 1 && len(r.Suspects) > 0 {
				p.Replace = api.Replacement{From: text, Field: field}
			}
		}
	}
	return err
}

// previewCorrection keeps of the listed runs those that the typed correction fits.
func (v *visit) previewCorrection(p *preview, b api.Bulk) error {
	if b.Replace == nil {
		return nil
	}
	p.Replace, b.DryRun = *b.Replace, true
	for _, r := range p.Runs {
		b.Runs = append(b.Runs, r.ID)
	}
	fits, err := v.client.ReplayAll(v.ctx(), b)
	switch refused, ok := errors.AsType[*api.Error](err); {
	case ok && refused.Status == http.StatusUnprocessableEntity:
		p.Problem = refused.Detail
	case err != nil:
		return err
	case fits.Count == 0:
		p.Problem = fits.Skipped[0].Reason
	default:
		p.Runs = slices.DeleteFunc(p.Runs, func(r api.Run) bool { return !slices.Contains(fits.Runs, r.ID) })
		p.Previewed, p.Unfit = true, len(fits.Skipped)
	}
	return nil
}

// decideBulk answers the deaths that the form listed, so that a form which is sent twice does not answer those that
// its first sending caused.
func decideBulk(v *visit) error {
	action, b, err := v.bulk()
	if err != nil {
		return err
	}
	if action == bulkCorrect && v.Param("previewed") == "" { // posted, since what was typed may be personal
		return previewBulk(v)
	}
	b.Note, b.Seen = v.Param("note"), map[string]api.Seen{}
	b.Runs = append([]string{}, v.r.PostForm["run"]...) // never nil, which would mean all
	for _, id := range b.Runs {
		seen := v.grounds("." + id)
		b.Seen[id] = api.Seen{Deaths: seen.Deaths, Revision: seen.Revision}
	}
	decide := v.client.ReplayAll
	if action == bulkDismiss {
		decide = v.client.DismissAll
	}
	result, err := decide(v.ctx(), b)
	if err != nil {
		return err
	}
	flash := v.T("done.bulk_"+action, "Count", result.Count)
	if len(result.Skipped) > 0 {
		flash += " " + v.T("done.bulk_skipped", "Count", len(result.Skipped))
	}
	if action == bulkDismiss || result.Count == 0 {
		return v.redirect(v.Back(), flash)
	}
	_, _ = v.client.AwaitBatch(v.ctx(), result.Batch, resultPatience) // the next page asks again
	return v.redirect(v.Link("/inbox/result", "batch", result.Batch, "back", v.Param("back")), flash)
}

type bulkResult struct {
	api.Batch
	// Again lists the first runs that stopped again.
	Again []api.Run
}

func showBulkResult(v *visit) error {
	const listed = 10
	now, err := v.client.Batch(v.ctx(), v.Param("batch"))
	if err != nil {
		return err
	}
	if now.Stopped == 0 {
		return v.render("result", bulkResult{Batch: now})
	}
	again, err := v.client.Runs(v.ctx(), api.RunQuery{
		Batch: v.Param("batch"), State: run.Dead.Name(), Oldest: true, Page: api.Page{Limit: listed},
	})
	if err != nil {
		return err
	}
	return v.render("result", bulkResult{now, again.Runs})
}
