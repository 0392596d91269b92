package console

import (
	"cmp"
	"context"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const listedVersions = 50

// versionsOf lists the newest events that reached a run, and the one that started it, oldest first.
// A run can be read and decided on without the index, so a failure only shortens the list.
func (o *operations) versionsOf(ctx context.Context, r *pb.Run) []index.Version {
	versions, err := o.Index.Versions(ctx, r.Id, listedVersions)
	if err != nil {
		o.Log.Warn().Err(err).Str("run", r.Id).Msg("cannot list the run's versions")
	}
	origin := run.Origin(r)
	if origin.GetEventSequence() != 0 && !slices.ContainsFunc(versions, func(v index.Version) bool { return isVersion(origin, v) }) {
		versions = append(versions, index.Version{Position: origin.Position, Effect: run.Started, Event: index.Event{
			Sequence: origin.EventSequence, ID: origin.EventId, Source: origin.Source, Type: origin.EventType,
			ReceivedAt: index.Time{Time: origin.ReceivedAt.AsTime()},
		}})
	}
	slices.SortFunc(versions, func(a, b index.Version) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), cmp.Compare(a.Position, b.Position))
	})
	return versions
}

func isVersion(in *pb.Input, v index.Version) bool {
	return in.GetEventId() == v.ID && in.GetEventSequence() == v.Sequence && in.GetPosition() == v.Position
}

func describeVersions(r *pb.Run, versions []index.Version) []api.Version {
	list := []api.Version{}
	for _, v := range versions {
		list = append(list, api.Version{
			Event: v.ID, Source: v.Source, Type: v.Type, ReceivedAt: v.ReceivedAt.Time, Effect: v.Effect.Name(),
			Newest: isVersion(run.Newest(r), v),
		})
	}
	return list
}

// earlierRecords reads the records that a run had before the one in use, as far as their events are kept.
func (o *operations) earlierRecords(ctx context.Context, r *pb.Run, versions []index.Version) (records []any) {
	if r.Origin == nil {
		return nil
	}
	for _, v := range slices.Backward(versions) {
		if v.Effect != run.Stale && !isVersion(r.Input, v) {
			records = append(records, o.recordFromEvent(ctx, &pb.Input{EventId: v.ID, EventSequence: v.Sequence, Position: v.Position}))
		}
	}
	return records
}

// recordOf returns the record in use, from its event if the run has dropped it, or nil.
func (o *operations) recordOf(ctx context.Context, r *pb.Run) any {
	if run.Finished(r) && r.Input.GetRecord() == "" {
		return o.recordFromEvent(ctx, r.Input)
	}
	return flow.Stored(r.Input.GetRecord())
}

func (o *operations) recordFromEvent(ctx context.Context, input *pb.Input) any {
	event, err := intake.EventOf(ctx, o.Bus, input)
	source := intake.RouteOf(o.Config.Get(), o.Bus, event).Source
	if err != nil || source == nil {
		return nil
	}
	if records, _ := intake.Split(source, event); int(input.Position) < len(records) {
		return records[input.Position].Value
	}
	return nil
}
