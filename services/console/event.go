package console

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// storedEvent reads the newest event with an id; a copy that comes after the dedup window has the same.
func (o *operations) storedEvent(ctx context.Context, who person, id string) (row index.Event, stored bus.Event, _ error) {
	if err := o.Index.CatchUp(ctx); err != nil {
		return row, stored, err
	}
	rows, err := o.Index.Events(ctx, index.EventFilter{ID: id, Limit: 1})
	if err != nil {
		return row, stored, err
	} else if len(rows) == 0 || !who.Sees(rows[0].Shop) {
		return row, stored, intake.ErrEventGone
	}
	stored, err = intake.EventOf(ctx, o.Bus, &pb.Input{EventId: id, EventSequence: rows[0].Sequence})
	return rows[0], stored, err
}

func (o *operations) event(ctx context.Context, in *byID) (out api.EventDetail, _ error) {
	classified, err := o.Bus.Classified(ctx)
	if err != nil {
		return out, err
	}
	row, stored, err := o.storedEvent(ctx, in.who, in.ID)
	if err != nil {
		return out, err
	}
	c := o.Config.Get()
	route := intake.RouteOf(c, o.Bus, stored)
	findings, err := o.Index.Findings(ctx, row)
	if err == nil && len(findings) == 0 && stored.Sequence <= classified {
		findings, err = o.runsOf(ctx, route)
	}
	if err != nil {
		return out, err
	}
	out = api.EventDetail{Event: describeEvent(c, row, findings, classified, languageOf(ctx)), Delivery: stored.Delivery}
	if out.Body, err = maskedBody(c, route); err != nil {
		out.Unreadable = phrase.Of(err).In(languageOf(ctx))
	}
	return out, nil
}

// runsOf finds the runs that an event started and that name a later event by now.
func (o *operations) runsOf(ctx context.Context, route intake.Route) (findings []index.Finding, _ error) {
	for _, entry := range route.Plan().Entries {
		a, err := o.Ledger.Locate(ctx, entry)
		if err != nil {
			return nil, err
		}
		e, err := o.Ledger.Get(ctx, a.RunID())
		if errors.Is(err, kv.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		findings = append(findings, index.Finding{
			Effect: run.Started, Flow: e.Flow, Key: run.ShownKey(e.Run), Label: e.Label,
			Run: e.Id, State: e.State, Class: e.Death.GetClass(), Reason: index.Phrase{Phrase: phrase.From(e.Death)},
		})
	}
	return findings, nil
}

// maskedBody hides what any of the source's flows would. A body that cannot be read cannot be masked, and is not shown.
func maskedBody(c *config.Config, route intake.Route) (json.RawMessage, error) {
	var records []platform.Record
	if route.Source != nil {
		records, _ = intake.Split(route.Source, route.Event)
	}
	body, err := platform.Decode(route.Event.ContentType, route.Event.Body)
	if err != nil {
		return nil, err
	}
	known := []any{body}
	for _, record := range records {
		known = append(known, record.Value)
	}
	return masked(flow.Masker(c, route.Flows, known...), body), nil
}
