package index

import (
	"context"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// CauseOf is the same for the runs, of any shop, that are dead at one step for one reason. It is empty for a write in
// doubt, where the reason makes no difference to what a person must do.
func CauseOf(r *pb.Run) string {
	if r.Death == nil || r.Death.Class == run.ClassUnknown {
		return ""
	}
	return run.Fingerprint(r.Death.Step + "\x00" + alert.Pattern(phrase.From(r.Death)))
}

// A CauseSet is one cause, or what AllBut returns. The empty CauseSet has every cause.
type CauseSet string

const allBut = "not-"

// AllBut has every cause but these.
func AllBut(causes []string) CauseSet { return CauseSet(allBut + strings.Join(causes, "-")) }

// Has reports whether the set has a cause.
func (s CauseSet) Has(cause string) bool {
	if excluded, negated := strings.CutPrefix(string(s), allBut); negated {
		return !slices.Contains(strings.Split(excluded, "-"), cause)
	}
	return s == "" || string(s) == cause
}

func (s CauseSet) addTo(c *conditions) {
	excluded, negated := strings.CutPrefix(string(s), allBut)
	if !negated {
		equal(c, "cause", string(s))
		return
	}
	for cause := range strings.SplitSeq(excluded, "-") {
		c.add("cause != ?", cause)
	}
}

// A Group is the part of a Cause whose runs have one CauseOf. Reason, Step and Direction are its oldest run's.
type Group struct {
	Cause
	Set       CauseSet `db:"cause_set"`
	Reason    Phrase
	Step      string
	Direction pb.Direction
}

// Groups is Causes, with the dead runs split by reason.
func (x *Index) Groups(ctx context.Context) ([]Group, error) {
	return collect[Group](ctx, x, `
		SELECT dead.shop AS shop, dead.flow AS flow, dead.class AS class, '' AS needs, dead.runs AS runs, since,
			dead.cause AS cause_set, reason, step, direction
		FROM (SELECT shop, flow, class, cause, count(*) AS runs, min(created_at) AS since, rowid AS oldest
			FROM runs INDEXED BY runs_dead_by_cause WHERE `+isDead+` GROUP BY 1, 2, 3, 4) AS dead
		CROSS JOIN runs ON runs.rowid = oldest
		UNION ALL SELECT shop, flow, 0, needs, count(*), min(needs_since), '', x'', '', 0
		FROM runs INDEXED BY runs_needing WHERE `+isNeeding+` GROUP BY 1, 2, 4
		ORDER BY 6, 1, 2, 3, 4`)
}

// inBatch repeats the condition of the index runs_by_batch.
const inBatch = "batch != '' AND batch = ?"

// BatchTotals counts the runs that a bulk decision was the last to take.
func (x *Index) BatchTotals(ctx context.Context, batch string) ([]Total, error) {
	return collect[Total](ctx, x,
		"SELECT shop, state, count(*) AS runs FROM runs INDEXED BY runs_by_batch WHERE "+inBatch+" GROUP BY 1, 2", batch)
}
