package display

import (
	"io"

	"github.com/motlan/motlan/internal/api"
)

// A BulkOutcome is a bulk decision, and how its runs stood a little later.
type BulkOutcome struct {
	api.BulkResult
	Now *api.Batch `json:"now,omitempty"`
}

// Bulk prints what a bulk decision did, or would do. verb is in the past tense.
func Bulk(out io.Writer, result BulkOutcome, verb string, dryRun bool) {
	if dryRun {
		for i, id := range result.Runs {
			if i < len(result.Changes) {
				printf(out, "%s  %d value(s) of %s", id, result.Changes[i].Values, result.Changes[i].Field)
			} else {
				printf(out, "%s", id)
			}
		}
		verb = "would be " + verb
	}
	for _, skipped := range result.Skipped {
		printf(out, "skipped %s: %s", skipped.ID, skipped.Reason)
	}
	printf(out, "%d run(s) %s", result.Count, verb)
	if result.DiedAgain > 0 {
		printf(out, "%d of them died again at once; `motlan runs --state dead` says why", result.DiedAgain)
	}
	if now := result.Now; now != nil {
		printf(out, "now: %d done, %d waiting, %d stopped again, %d closed; `motlan runs --batch %s` lists them",
			now.Done, now.Waiting, now.Stopped, now.Closed, result.Batch)
		warnIfStale(out, now.Freshness)
	}
	if result.Unknown > 0 {
		printf(out, "%d run(s) whose write may have happened are left; list them with `motlan runs --class unknown`",
			result.Unknown)
	}
}
