package index

import (
	"context"

	"github.com/jmoiron/sqlx"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Finding is what one flow made of one record of an event.
type Finding struct {
	Effect           pb.Effect
	Flow, Key, Label string
	// Reason is why the record was ignored, or else the run's.
	Reason Phrase
	// Run, if the record concerns one, is now in State, which is zero once it has been trimmed.
	Run   string
	State pb.State
	Class pb.Class
}

// Findings tells what became of an event: what its verdicts say, and the runs that it started.
func (x *Index) Findings(ctx context.Context, e Event) ([]Finding, error) {
	return collect[Finding](ctx, x, `
		WITH stored AS MATERIALIZED (SELECT * FROM findings WHERE event_sequence = ?1 AND event_id = ?2)
		SELECT effect, stored.flow AS flow, stored.key AS key, stored.label AS label, run,
			coalesce(runs.reason, stored.reason) AS reason, coalesce(state, 0) AS state, coalesce(class, 0) AS class
		FROM stored LEFT JOIN runs ON runs.id = stored.run
		UNION ALL
		SELECT ?3, flow, key, label, id, reason, state, class FROM runs INDEXED BY runs_by_event
		WHERE event_sequence = ?1 AND event_id = ?2 AND id NOT IN (SELECT run FROM stored)`, e.Sequence, e.ID, run.Started)
}

func storeVerdicts(tx *sqlx.Tx, batch []message, skip func(message, error)) error {
	insert, err := tx.Prepare("REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, m := range batch {
		var v pb.Verdict
		if err := kv.Unmarshal(m.Data, &v); err != nil {
			skip(m, err)
			continue
		}
		for _, f := range v.Findings {
			if v.Format < run.MaskedFormat {
				f.Key, f.Label = mask.UnjudgedKey(f.Key), mask.UnjudgedLabel(f.Label)
			}
			_, err := insert.Exec(v.EventSequence, f.Position, f.Flow, v.EventId, f.Effect, f.Key, f.Label,
				searchText(f.Key, f.Label), f.Run, Phrase{phrase.From(f)})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
