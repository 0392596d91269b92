package intake

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	rerunPage   = 500
	rerunListed = 1000
)

// ErrTooOld refuses a rerun of events whose runs retention may have removed.
var ErrTooOld = phrase.New("refusal.since_too_old")

// A Rerun takes stored events through one flow. Repeating one is harmless.
type Rerun struct {
	Bus    *bus.Bus
	Ledger *ledger.Ledger
	Index  *index.Index
	Flow   flow.Flow
	Since  time.Time
	DryRun bool

	// opened holds the runs that have been opened so far, or would have been. asked holds those that a record asks for.
	opened, asked map[string]bool
	result        RerunResult
}

// A RerunResult counts what a rerun did.
type RerunResult struct {
	Events int
	// Count is the number of runs started, and Keys has the keys of the first of them.
	Count int
	Keys  []string
	// Dead is part of Count. The other three count records that started nothing.
	Dead, Cancelled, Existing, Ignored int
}

// Run reads the events since r.Since. After an error, the result says how far it got.
func (r *Rerun) Run(ctx context.Context) (RerunResult, error) {
	r.opened, r.asked, r.result = map[string]bool{}, map[string]bool{}, RerunResult{Keys: []string{}}
	err := r.Index.CatchUp(ctx)
	// What informs a run goes first. In the stream's order it would come after the writer has written an older version.
	if err == nil {
		err = r.admitAll(ctx, r.inform)
	}
	if err == nil {
		err = r.admitAll(ctx, r.start)
	}
	return r.result, err
}

// A pass deals with one record. earlier is what the record's event did to its run before, if anything.
// It returns a finding only if the event's verdict needs one.
type pass func(ctx context.Context, a run.Arrival, earlier pb.Effect) (*pb.Finding, error)

// admitAll gives each record to a pass, in the order of the stream.
func (r *Rerun) admitAll(ctx context.Context, admit pass) error {
	filter := index.EventFilter{Shop: r.Flow.Shop.ID(), Since: r.Since, OldestFirst: true, Limit: rerunPage}
	if !slices.ContainsFunc(r.Flow.Steps, func(s *config.Step) bool { return s.Wait != nil && s.Wait.Source != "" }) {
		filter.Source = r.Flow.On.Source
	}
	for r.result.Events = 0; ; {
		rows, err := r.Index.Events(ctx, filter)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := r.checkAge(ctx, rows[0].ReceivedAt.Time); err != nil {
			return err
		}
		if room, err := r.Bus.Capacity(ctx, r.Flow.Config.NATS.MaxStorage); err != nil {
			return err
		} else if room.Full() && !r.DryRun {
			return ErrStoreFull
		}
		for _, row := range rows {
			if err := r.admitEvent(ctx, row, admit); err != nil && !errors.Is(err, ErrEventGone) {
				return err
			}
		}
		if filter.After = rows[len(rows)-1].Sequence; len(rows) < rerunPage { // the classifier takes newer events
			return nil
		}
	}
}

// checkAge refuses a time whose runs may be trimmed, under the present retention.runs or an earlier one.
func (r *Rerun) checkAge(ctx context.Context, at time.Time) error {
	trimmed, err := r.Bus.Trimmed(ctx)
	if err == nil && (!at.After(trimmed.Reach.AsTime()) || r.Bus.Now().Sub(at) > r.Flow.Config.Retention.Runs.Duration) {
		return ErrTooOld
	}
	return err
}

func (r *Rerun) admitEvent(ctx context.Context, row index.Event, admit pass) error {
	awaited := func(s *config.Step) bool { return s.Wait != nil && s.Wait.Source == row.Source }
	if row.Source != r.Flow.On.Source && !slices.ContainsFunc(r.Flow.Steps, awaited) {
		return nil
	}
	event, err := EventOf(ctx, r.Bus, &pb.Input{EventId: row.ID, EventSequence: row.Sequence})
	if err != nil {
		return err
	}
	earlier, err := r.Index.Findings(ctx, row)
	if err != nil {
		return err
	}
	effects := map[string]pb.Effect{}
	for _, finding := range earlier {
		effects[finding.Run] = finding.Effect
	}
	r.result.Events++
	route := RouteOf(r.Flow.Config, r.Bus, event)
	route.Flows = []flow.Flow{r.Flow}
	var findings []*pb.Finding
	for _, entry := range route.Plan().Entries {
		var effect pb.Effect
		for _, id := range entry.RunIDs() {
			effect = cmp.Or(effect, effects[id])
		}
		if finding, err := admit(ctx, entry, effect); err != nil {
			return err
		} else if finding != nil {
			findings = append(findings, finding)
		}
	}
	if len(findings) == 0 || r.DryRun {
		return nil
	}
	return r.Bus.PublishVerdict(ctx, event, findings[:min(len(findings), rerunListed)])
}

// inform is the first pass. It admits all that starts no run.
func (r *Rerun) inform(ctx context.Context, a run.Arrival, earlier pb.Effect) (*pb.Finding, error) {
	switch {
	case a.Cancels:
		return r.admitRecord(ctx, a, earlier)
	case r.DryRun:
		return nil, nil
	case a.Wanted():
		return nil, r.holdIfLater(ctx, a, earlier)
	}
	finding, err := Admit(ctx, r.Ledger, a)
	if earlier != 0 { // the verdict says more than that this is a duplicate
		finding = nil
	}
	return finding, err
}

// holdIfLater admits as an update a record that could start a run, if one before it will.
func (r *Rerun) holdIfLater(ctx context.Context, a run.Arrival, earlier pb.Effect) error {
	if !r.asked[a.RunID()] {
		r.asked[a.RunID()] = true
		return nil
	}
	a, err := r.Ledger.Locate(ctx, a)
	if err != nil {
		return err
	}
	if exists, _, err := r.findRun(ctx, a, earlier); err != nil || exists && !r.opened[a.RunID()] {
		return err
	}
	_, err = Admit(ctx, r.Ledger, a.AsUpdate())
	return err
}

// start is the second pass. It admits the records that start runs, and counts all but the cancellations.
func (r *Rerun) start(ctx context.Context, a run.Arrival, earlier pb.Effect) (*pb.Finding, error) {
	if a.Cancels {
		return nil, nil
	}
	return r.admitRecord(ctx, a, earlier)
}

// admitRecord counts a record, and admits it if it opens a run.
func (r *Rerun) admitRecord(ctx context.Context, a run.Arrival, earlier pb.Effect) (finding *pb.Finding, _ error) {
	a, err := r.Ledger.Locate(ctx, a)
	if err != nil {
		return nil, err
	}
	exists, skip, err := r.findRun(ctx, a, earlier)
	switch {
	case err != nil:
		return nil, err
	case exists:
		r.result.Existing++
	case a.Cancels:
		r.result.Cancelled++
		finding = findingOf(a, run.Cancelled)
	case !a.Wanted():
		r.result.Ignored++
	default:
		if r.result.Count++; len(r.result.Keys) < rerunListed {
			r.result.Keys = append(r.result.Keys, a.ShownKey())
		}
		if a.Refusal != nil {
			r.result.Dead++
		}
	}
	if !exists && a.Opens() {
		r.opened[a.RunID()] = true
	}
	if !r.DryRun && !skip && a.Opens() {
		_, err = Admit(ctx, r.Ledger, a)
	}
	return finding, err
}

// findRun reports whether the record has a run. skip is set if admitting the record would start what only a person
// may start: a missed order, a trimmed one, or a record that has or had a keyless dead letter.
func (r *Rerun) findRun(ctx context.Context, a run.Arrival, earlier pb.Effect) (exists, skip bool, _ error) {
	if r.opened[a.RunID()] {
		return true, false, nil
	}
	whole := run.Key{Kind: run.EventKey, Text: a.Input.EventId}
	ids := []string{a.RunID()}
	if !a.Cancels {
		ids = append(ids, run.ID(a.Shop, a.Flow, flow.EventKey(a.Input)), run.ID(a.Shop, a.Flow, whole),
			run.ID(a.Shop, NoFlow, whole))
	}
	for _, id := range slices.Compact(ids) {
		if e, err := r.Ledger.Get(ctx, id); err == nil {
			return true, id != a.RunID() || !a.Cancels && e.Death.GetClass() == run.ClassMissed, nil
		} else if !errors.Is(err, kv.ErrNotFound) {
			return false, false, err
		}
	}
	// Retention may have removed the run that the event reached. A record that was kept may only have been held.
	hadRun := earlier != 0 && earlier != run.Kept
	return hadRun, hadRun, nil
}
