package console

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	rerunPage   = 500
	rerunListed = 1000
)

// A rerun takes stored events through one flow. Repeating one is harmless.
type rerun struct {
	*desk
	flow   flow.Flow
	since  time.Time
	dryRun bool
	// opened holds the runs that a dry run would have opened so far.
	opened map[string]bool
	// met holds the runs that the event in hand has reached before, though retention may have removed them since.
	met    map[string]bool
	result api.RerunResult
}

func (d *desk) rerun(ctx context.Context, who person, shopName, name string, request api.Rerun) (api.RerunResult, error) {
	f, err := findFlow(d.Config.Get(), shopName, name)
	if err != nil {
		return api.RerunResult{}, err
	}
	r := rerun{desk: d, flow: f, dryRun: request.DryRun, opened: map[string]bool{}, result: api.RerunResult{Keys: []string{}}}
	if r.since, err = parseSince(request.Since, d.Bus.Now(), f.Shop.Timezone.Location); err != nil {
		return r.result, err
	}
	err = d.Index.CatchUp(ctx)
	// Cancellations go first. In their own turn they would come after the writer has made the slip.
	if err == nil && r.flow.CancelWhen != nil {
		err = r.pass(ctx, true)
	}
	if err == nil {
		err = r.pass(ctx, false)
	}
	d.Log.Info().Str("shop", f.Shop.Slug).Str("flow", name).Str("by", who.Name).Time("since", r.since).
		Bool("dry_run", r.dryRun).Int("started", r.result.Count).Msg("ran stored events through a flow")
	return r.result, err
}

func parseSince(text string, now time.Time, zone *time.Location) (time.Time, error) {
	text = strings.TrimSpace(text)
	var age config.Duration
	if age.UnmarshalText([]byte(text)) == nil {
		return now.Add(-age.Duration), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04"} {
		if since, err := time.ParseInLocation(layout, text, zone); err == nil && since.After(now) {
			return since, invalid("since is in the future; check its date and time zone")
		} else if err == nil {
			return since, nil
		}
	}
	return now, invalid("since is not a time; write it as 2027-03-01, 2027-03-01T08:00:00+07:00, or an age such as 3d")
}

// pass admits, in the order of the stream, either the cancellations or all other records.
func (r *rerun) pass(ctx context.Context, cancellations bool) error {
	filter := index.EventFilter{
		Shop: r.flow.Shop.ID(), Source: r.flow.On.Source, Since: r.since, OldestFirst: true, Limit: rerunPage,
	}
	for r.result.Events = 0; ; {
		rows, err := r.Index.Events(ctx, filter)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := r.remembers(ctx, rows[0].ReceivedAt); err != nil {
			return err
		}
		if room, err := r.Bus.Capacity(ctx, r.flow.Config.NATS.MaxStorage); err != nil {
			return err
		} else if room.Full() && !r.dryRun {
			return refusal(http.StatusServiceUnavailable,
				"stopped after starting %d: %s", r.result.Count, intake.ErrStoreFull)
		}
		for _, row := range rows {
			if err := r.take(ctx, row, cancellations); err != nil && !errors.Is(err, errEventGone) {
				return err
			}
		}
		if filter.After = rows[len(rows)-1].Sequence; len(rows) < rerunPage { // newer ones are the classifier's
			return nil
		}
	}
}

// remembers refuses a time from which runs may be trimmed, or were under an earlier retention.runs.
func (r *rerun) remembers(ctx context.Context, at time.Time) error {
	trimmed, err := r.Bus.Trimmed(ctx)
	if err == nil && (!at.After(trimmed.Reach.AsTime()) || r.Bus.Now().Sub(at) > r.flow.Config.Retention.Runs.Duration) {
		return invalid("some of these events are older than retention.runs is or was, so what was done for them may be " +
			"forgotten and would be written again; choose a later since")
	}
	return err
}

func (r *rerun) take(ctx context.Context, row index.Event, cancellations bool) error {
	event, err := r.eventOf(ctx, &pb.Input{EventId: row.ID, EventSequence: row.Sequence})
	if err != nil {
		return err
	}
	earlier, err := r.Index.Findings(ctx, row)
	if err != nil {
		return err
	}
	r.met = map[string]bool{}
	for _, finding := range earlier {
		r.met[finding.Run] = true
	}
	r.result.Events++
	route := intake.RouteOf(r.flow.Config, event, r.limits())
	route.Flows = []flow.Flow{r.flow}
	var findings []*pb.Finding
	for _, entry := range route.Plan().Entries {
		if entry.Cancels != cancellations {
			continue
		}
		if finding, err := r.admit(ctx, entry.Arrival); err != nil {
			return err
		} else if finding != nil {
			findings = append(findings, finding)
		}
	}
	if len(findings) == 0 || r.dryRun {
		return nil
	}
	return r.Bus.PublishVerdict(ctx, event, findings[:min(len(findings), rerunListed)])
}
