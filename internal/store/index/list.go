package index

import (
	"context"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A RunFilter picks runs. A zero field picks all.
type RunFilter struct {
	Shop, Flow, Key string
	// Among, if not nil, leaves out the runs of other shops. It is quick only if these have a good share of all.
	Among []string
	State pb.State
	Class pb.Class
	// Needs picks the runs that the inbox lists under run.NeedsApproval or run.NeedsChanged, so no dead one.
	Needs string
	// Cause picks dead runs. Batch picks those that a bulk decision was the last to take.
	Cause  CauseSet
	Batch  string
	Search Search
	// Since and Before bound the time of creation.
	Since, Before time.Time
	// OldestFirst reverses the usual order, which is by creation and newest first.
	OldestFirst bool
	// After continues a list after this run.
	After Mark
	Limit int
}

// A Mark is a place in a list of runs.
type Mark struct {
	CreatedAt time.Time
	ID        string
}

// Runs lists runs.
func (x *Index) Runs(ctx context.Context, f RunFilter) ([]Run, error) {
	query, args := f.query(x.key)
	return collect[Run](ctx, x, selectRuns+query, args...)
}

// CountRuns counts what Runs would list.
func (x *Index) CountRuns(ctx context.Context, f RunFilter) (int, error) {
	query, args := f.query(x.key)
	return first[int](ctx, x, "SELECT count(*) FROM (SELECT 1 FROM runs "+query+")", args...)
}

func (f RunFilter) query(key termKey) (string, []any) {
	var c conditions
	if (f.Class != 0 || f.Cause != "") && f.State == 0 {
		f.State = run.Dead
	}
	equal(&c, "shop", f.Shop)
	c.among(f.Among)
	equal(&c, "flow", f.Flow)
	equal(&c, "composed_key", norm.NFC.String(f.Key))
	if f.State == run.Dead {
		c.add(isDead)
	} else {
		equal(&c, "state", f.State)
	}
	equal(&c, "class", f.Class)
	if f.Needs != "" {
		c.add(isNeeding+" AND needs = ?", f.Needs)
	}
	if f.Batch != "" {
		c.add(inBatch, f.Batch)
	}
	f.Cause.addTo(&c)
	f.Search.addTo(&c, key)
	behind, order := "<", " ORDER BY created_at DESC, id DESC"
	if f.OldestFirst {
		behind, order = ">", " ORDER BY created_at, id"
	}
	if f.After.ID != "" {
		c.add("(created_at, id) "+behind+" (?, ?)", nanos(f.After.CreatedAt), f.After.ID)
	}
	through := f.narrowestIndex()
	if match := f.trigramQuery(key); match != "" && (through == "runs_by_time" || through == "runs_by_shop") {
		through, c = "runs_by_time", f.narrowToCandidates(c, match)
	} else {
		f.addPeriod(&c, "created_at")
	}
	return "INDEXED BY " + through + c.where() + order + " LIMIT ?", append(c.args, limit(f.Limit))
}

func (f RunFilter) addPeriod(c *conditions, column string) {
	if !f.Since.IsZero() {
		c.add(column+" >= ?", nanos(f.Since))
	}
	if !f.Before.IsZero() {
		c.add(column+" < ?", nanos(f.Before))
	}
}

// narrowestIndex tells SQLite what it cannot know: that nearly all runs are done.
func (f RunFilter) narrowestIndex() string {
	switch {
	case f.Key != "":
		return "runs_by_key"
	case f.Batch != "":
		return "runs_by_batch"
	case f.Needs != "":
		return "runs_needing"
	case f.State == run.Dead && f.Shop != "" && f.Flow != "" && f.Class != 0:
		return "runs_dead"
	case f.State == run.Dead:
		return "runs_dead_by_time"
	case f.State != 0 && f.State != run.Done:
		return "runs_by_state"
	case f.Shop != "":
		return "runs_by_shop"
	}
	return "runs_by_time"
}

func limit(n int) int {
	if n == 0 {
		return -1 // SQLite's "no limit"
	}
	return n
}
