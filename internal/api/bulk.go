package api

import (
	"context"
	"slices"
)

// MaxBulk is how many runs one bulk decision takes.
const MaxBulk = 100_000

// Bulk picks dead runs of one shop to replay or dismiss, oldest first. It never picks those of class unknown.
type Bulk struct {
	Shop   string   `json:"shop" minLength:"1"`
	Flow   string   `json:"flow,omitempty"`
	Class  string   `json:"class,omitempty"`
	Note   string   `json:"note,omitempty" maxLength:"1000"`
	DryRun bool     `json:"dry_run,omitempty"`
	Runs   []string `json:"runs,omitzero" maxItems:"100000" doc:"Only these, as a dry run listed them"`
}

// A BulkResult says what a bulk decision did, or would do.
type BulkResult struct {
	Count     int       `json:"count"`
	Runs      []string  `json:"runs" nullable:"false" doc:"The ids of those counted"`
	DiedAgain int       `json:"died_again,omitempty" doc:"Those counted that died again at once, as on a rule"`
	Unknown   int       `json:"unknown" doc:"Runs of class unknown, which are left to be decided one by one"`
	Skipped   []Skipped `json:"skipped,omitempty"`
}

// Skipped is a run that a bulk decision left as it was.
type Skipped struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// ReplayAll replays dead runs in bulk.
func (c Client) ReplayAll(ctx context.Context, b Bulk) (BulkResult, error) {
	return post[BulkResult](ctx, c, "/runs/replay", b)
}

// DismissAll dismisses dead runs in bulk.
func (c Client) DismissAll(ctx context.Context, b Bulk) (BulkResult, error) {
	return post[BulkResult](ctx, c, "/runs/dismiss", b)
}

// bulkPart is how many runs go in one call, and so in one step of progress.
const bulkPart = 100

// InParts previews b with decide, which is ReplayAll or DismissAll, and then decides exactly the previewed
// runs, a part at a time. With an error it also returns what was done before it.
func InParts(
	ctx context.Context, b Bulk, decide func(context.Context, Bulk) (BulkResult, error), progress func(done, all int),
) (BulkResult, error) {
	dryRun := b.DryRun
	b.DryRun = true
	preview, err := decide(ctx, b)
	if err != nil || dryRun {
		return preview, err
	}
	total, done := BulkResult{Runs: []string{}, Unknown: preview.Unknown, Skipped: preview.Skipped}, 0
	b.DryRun = false
	for b.Runs = range slices.Chunk(preview.Runs, bulkPart) {
		part, err := decide(ctx, b)
		if err != nil {
			return total, err
		}
		total.Count, total.DiedAgain = total.Count+part.Count, total.DiedAgain+part.DiedAgain
		total.Runs, total.Skipped = append(total.Runs, part.Runs...), append(total.Skipped, part.Skipped...)
		done += len(b.Runs)
		progress(done, preview.Count)
	}
	return total, nil
}
