package console

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// replayKeyless replaces a keyless run with the runs that its records give now, and returns their ids.
func (o *operations) replayKeyless(
	ctx context.Context, who person, id string, request api.Replay,
) (e ledger.Entry, became []string, err error) {
	o.keyless.Lock()
	defer o.keyless.Unlock()
	if e, err = o.read(ctx, id); err != nil {
		return e, nil, err
	}
	if e.State != run.Dead {
		return e, nil, run.Replay{}.Apply(e.Run) // which says why not
	}
	if int(e.Deaths) != request.Deaths {
		return e, nil, errDiedAgain
	}
	records, err := o.keylessRecords(ctx, e.Run, request.Record)
	if err != nil {
		return e, nil, err
	}
	became, rest, err := intake.ReplaceKeyless(ctx, o.Ledger, e.Run, records)
	if err != nil {
		return e, nil, err
	}
	outcome := phrase.New("keyless.unwanted")
	if len(became) > 0 {
		outcome = phrase.New("keyless.became", "Runs", strings.Join(became, ", "))
	}
	request.Note = strings.TrimSpace(request.Note + " (" + mask.Clip(outcome.In(languageOf(ctx)), 500) + ")")
	e, err = o.decide(ctx, who, id, request.Grounds, func(r *pb.Run, act run.Act) error {
		return run.Replay{Act: act, Corrected: present(request.Record), Arrival: rest}.Apply(r)
	})
	return e, became, err
}

// keylessRecords classifies the person's record, else the run's records in its event, else the run's own copy.
func (o *operations) keylessRecords(ctx context.Context, r *pb.Run, correction json.RawMessage) ([]run.Arrival, error) {
	c := o.Config.Get()
	if !present(correction) {
		records, err := intake.ReclassifyKeyless(ctx, c, o.Bus, r)
		if err != nil || len(records) > 0 || r.Flow == intake.NoFlow {
			return records, err
		}
	}
	f, err := flowOf(c, r)
	if err != nil {
		return nil, err
	}
	a, err := o.reclassify(f, r, correction)
	return []run.Arrival{a}, err
}
