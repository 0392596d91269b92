package index

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// isActive means that the run has a job. SQLite uses a partial index only if a query repeats its condition exactly.
const isActive = "destination != ''"

// A Route is where a run is headed: its next step and that step's destination.
type Route struct{ Shop, Flow, Step, Destination string }

// An Active is what the sweep needs of a run that has a job.
type Active struct {
	ID string
	Route
	State               pb.State
	UpdatedAt, JobSince Time
}

// activesPage is how many Actives are in memory at once.
const activesPage = 5000

// Actives visits the runs that have a job, a page at a time. A run that changes meanwhile may be missed, or come twice.
func (x *Index) Actives(ctx context.Context, visit func([]Active)) error {
	const key = "shop, destination, state, flow, step, job_since, updated_at, id"
	for last := (Active{}); ; {
		page, err := collect[Active](ctx, x, "SELECT "+key+" FROM runs INDEXED BY runs_active WHERE "+isActive+
			" AND ("+key+") > (?, ?, ?, ?, ?, ?, ?, ?) ORDER BY "+key+" LIMIT ?",
			last.Shop, last.Destination, last.State, last.Flow, last.Step, last.JobSince, last.UpdatedAt, last.ID, activesPage)
		if visit(page); len(page) < activesPage {
			return err
		}
		last = page[len(page)-1]
	}
}

// UnannouncedDeaths lists the ids of the runs that died before a time, and of which nobody has been told.
func (x *Index) UnannouncedDeaths(ctx context.Context, before time.Time) ([]string, error) {
	return collect[string](ctx, x,
		"SELECT id FROM runs INDEXED BY runs_by_state WHERE state = ? AND NOT announced AND died_at < ?", run.Dead, nanos(before))
}

// PendingNotices lists the ids of the runs whose shop has yet to hear of a change, or to be asked for an approval.
func (x *Index) PendingNotices(ctx context.Context) ([]string, error) {
	return collect[string](ctx, x, "SELECT id FROM runs INDEXED BY runs_with_pending_notice WHERE notice_pending")
}

// Unfinished lists the ids of the runs that have a job, sleep or are dead.
func (x *Index) Unfinished(ctx context.Context) ([]string, error) {
	return collect[string](ctx, x,
		"SELECT id FROM runs INDEXED BY runs_by_state WHERE state IN (?, ?, ?, ?)", run.New, run.Running, run.Waiting, run.Dead)
}
