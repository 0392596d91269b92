package api

import (
	"context"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/retry"
)

// MaxBulk is how many runs one bulk decision takes.
const MaxBulk = 100_000

// Bulk picks runs to decide on, oldest first. Only a confirm takes those of class unknown or changed.
type Bulk struct {
	Shop     string          `json:"shop,omitempty" doc:"Required, unless all_shops is set"`
	AllShops bool            `json:"all_shops,omitempty" doc:"Take one class and cause in every shop. For admins"`
	Flow     string          `json:"flow,omitempty"`
	Class    string          `json:"class,omitempty" doc:"Required for a confirm"`
	Cause    string          `json:"cause,omitempty" maxLength:"200" doc:"One of the inbox's"`
	Note     string          `json:"note,omitempty" maxLength:"1000"`
	DryRun   bool            `json:"dry_run,omitempty"`
	Runs     []string        `json:"runs,omitzero" maxItems:"100000" doc:"Only these, as a dry run listed them"`
	Seen     map[string]Seen `json:"seen,omitempty" doc:"By id. A run that has moved since is skipped"`
	Replace  *Replacement    `json:"replace,omitempty" doc:"For a replay: a correction of each record. A run that it does not fit is skipped"`
	Batch    string          `json:"batch,omitempty" pattern:"^[A-Z2-7]{26}$" doc:"That of an earlier answer, to count this as part of it"`
}

// Seen is a run as the caller saw it.
type Seen struct {
	Deaths   int `json:"deaths,omitempty" minimum:"0"`
	Revision int `json:"revision,omitempty" minimum:"0"`
}

// A Replacement changes one whole value into another, at the field that a run's refusal points at.
type Replacement struct {
	From  string `json:"from" maxLength:"1000" doc:"As it is shown. A masked value cannot be replaced in bulk"`
	To    string `json:"to" maxLength:"1000"`
	Field string `json:"field,omitempty" maxLength:"1000" doc:"Such as line_items.sku. Needed if the refusal points at no field, or at several with that value"`
}

// A BulkResult says what a bulk decision did, or would do.
type BulkResult struct {
	Count     int       `json:"count"`
	Runs      []string  `json:"runs" nullable:"false" doc:"The ids of those counted"`
	DiedAgain int       `json:"died_again,omitempty" doc:"Those counted that died again at once, as on a rule"`
	Unknown   int       `json:"unknown" doc:"Runs of class unknown that were left out"`
	Skipped   []Skipped `json:"skipped,omitempty"`
	Changes   []Change  `json:"changes,omitempty" doc:"What replace changes"`
	Batch     string    `json:"batch,omitempty" doc:"Names this decision in GET /batch and GET /runs. Not in a dry run"`
}

// A Change is what a Replacement does to one run.
type Change struct {
	ID     string `json:"id"`
	Field  string `json:"field"`
	Values int    `json:"values" doc:"How many values of that field it replaces"`
}

// A BatchQuery names a bulk decision.
type BatchQuery struct {
	Batch string `query:"batch" maxLength:"100"`
}

// A Batch says how the runs of a bulk decision stand now. A run that a later one has taken counts there.
type Batch struct {
	Done    int `json:"done"`
	Waiting int `json:"waiting" doc:"Queued, running or waiting"`
	Stopped int `json:"stopped" doc:"Dead again"`
	Closed  int `json:"closed" doc:"Dismissed, cancelled or no longer wanted"`
	Freshness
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

// ConfirmAll confirms the runs of one class in bulk.
func (c Client) ConfirmAll(ctx context.Context, b Bulk) (BulkResult, error) {
	return post[BulkResult](ctx, c, "/runs/confirm", b)
}

// Batch counts the runs of a bulk decision.
func (c Client) Batch(ctx context.Context, batch string) (Batch, error) {
	return get[Batch](ctx, c, "/batch"+queryOf(BatchQuery{batch}))
}

// AwaitBatch is Batch once no run of it waits, or after patience.
func (c Client) AwaitBatch(ctx context.Context, batch string, patience time.Duration) (Batch, error) {
	const pause = 200 * time.Millisecond
	for deadline := time.Now().Add(patience); ; {
		now, err := c.Batch(ctx, batch)
		if err != nil || now.Waiting == 0 && !now.Stale || time.Now().After(deadline) || !retry.Sleep(ctx, pause) {
			return now, err
		}
	}
}

// bulkPart is how many runs go in one call, and so in one step of progress.
const bulkPart = 100

// InParts previews b with decide, such as ReplayAll, and then decides exactly the previewed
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
		total.Changes, total.Batch, b.Batch = append(total.Changes, part.Changes...), part.Batch, part.Batch
		done += len(b.Runs)
		progress(done, preview.Count)
	}
	return total, nil
}
