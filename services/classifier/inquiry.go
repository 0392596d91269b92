package classifier

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	maxReported = 100
	// inquiryTime is longer than the receiver waits for one answer.
	inquiryTime = 3 * time.Second
)

// recentEvents remembers which of the last few thousand events this process has classified. The ack floor
// says nothing of an event that has overtaken another shop's.
type recentEvents [4096]atomic.Uint64

func (r *recentEvents) add(sequence uint64) { r[sequence%uint64(len(r))].Store(sequence) }

func (r *recentEvents) has(sequence uint64) bool {
	return r[sequence%uint64(len(r))].Load() == sequence
}

// answerInquiries serves `?wait=`, so that the receiver need not read the ledger.
func (c *classifier) answerInquiries(ctx context.Context) {
	retry.Until(ctx, retryTime, func() bool {
		_ = c.Bus.AnswerInquiries(ctx, func(inquiry *pb.Inquiry) (*pb.Report, error) { return c.report(ctx, inquiry) })
		return false
	})
}

func (c *classifier) report(ctx context.Context, inquiry *pb.Inquiry) (*pb.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, inquiryTime)
	defer cancel()
	place, err := c.inquiries.Acquire(ctx, inquiry.Shop, 1)
	if err != nil {
		return nil, err
	}
	defer place.Release()
	report, ids := new(pb.Report), inquiry.Runs
	if len(ids) == 0 {
		if ids, err = c.runsOf(ctx, inquiry.EventSequence); err != nil {
			return nil, err
		}
	}
	if len(ids) > maxReported {
		ids, report.Truncated = ids[:maxReported], true
	}
	classified, err := c.Bus.Classified(ctx) // before the runs, which then show all that the event did
	if err != nil {
		return nil, err
	}
	finished := classified >= inquiry.EventSequence || c.finished.has(inquiry.EventSequence)
	reveals, err := c.reveals(ctx, inquiry.EventSequence)
	if err != nil {
		return nil, err
	}
	room := c.Bus.Limits(0).Results
	for _, id := range ids {
		entry, err := c.Ledger.Get(ctx, id)
		if errors.Is(err, kv.ErrNotFound) { // its event is still on the way to the ledger
			report.Runs = append(report.Runs, &pb.Standing{Id: id, State: run.New})
			continue
		} else if err != nil {
			return nil, err
		}
		results, size := c.results(entry.Run, reveals)
		if size > room && len(report.Runs) > 0 {
			report.Truncated = true
			break
		}
		room -= size
		standing := c.standingOf(entry.Run, inquiry.EventSequence)
		standing.Results = results
		report.Runs = append(report.Runs, standing)
		reached := standing.Opened || run.Newest(entry.Run).GetEventSequence() == inquiry.EventSequence
		report.Pending = report.Pending || !reached && !finished
	}
	return report, nil
}

func (c *classifier) standingOf(r *pb.Run, eventSequence uint64) *pb.Standing {
	s := &pb.Standing{
		Id: r.Id, State: r.State, Opened: run.Origin(r).GetEventSequence() == eventSequence,
		Death: r.Death, WaitsFor: run.WaitsFor(r), Needs: run.Needs(r),
	}
	if s.WaitsFor == run.ForTime {
		s.SleepsMs = uint64(max(r.Wait.Due.AsTime().Sub(c.Bus.Now()).Milliseconds(), 0))
	}
	return s
}

// runsOf names the runs that an event starts or updates, up to maxReported + 1.
func (c *classifier) runsOf(ctx context.Context, sequence uint64) (ids []string, _ error) {
	event, err := c.Bus.Event(ctx, sequence)
	if err != nil {
		return nil, err
	}
	route := intake.RouteOf(c.Config.Get(), c.Bus, event)
	if route.Source == nil {
		return nil, errors.New("this process does not know the source yet")
	}
	g, err := c.grant(ctx, event.Shop, len(event.Body))
	defer g.release()
	if err != nil {
		return nil, err
	}
	plan, err := c.plan(ctx, route, 1)
	g.core.Release()
	for _, entry := range plan.Entries {
		located, err := c.Ledger.Locate(ctx, entry)
		if err != nil {
			return nil, err
		}
		id := located.RunID()
		if entry.Key == (run.Key{}) || slices.Contains(ids, id) {
			continue
		}
		if !entry.Opens() { // it opens no run, but there may be one; if not, the record is only held
			if _, err := c.Ledger.Get(ctx, id); errors.Is(err, kv.ErrNotFound) {
				continue
			}
		}
		if ids = append(ids, id); len(ids) > maxReported {
			break
		}
	}
	return ids, err
}

// results gives the finished steps' results by the names that the steps have now. Whoever sends an order's
// number gets that order's results, so they are masked unless the source says otherwise.
func (c *classifier) results(r *pb.Run, reveals bool) (results map[string]string, size int) {
	config := c.Config.Get()
	f, found := flow.Of(config, r)
	if !found {
		return nil, 0
	}
	show := flow.ResultMasker(config, r, flow.Stored(r.Input.GetRecord())).Value
	if reveals {
		show = func(result any) any { return mask.WithoutSecrets(config.Secrets, result) }
	}
	results = map[string]string{}
	for _, step := range f.Steps {
		if past := run.FindStep(r, step.ID()); past.GetDone() && !past.Skipped && !past.Passed {
			results[step.Name] = expr.Encode(show(flow.Stored(run.Result(past))))
			size += len(results[step.Name])
		}
	}
	return results, size
}

// reveals reports whether an event came to a source with `reveal`. It reads the event only if there is such a source.
func (c *classifier) reveals(ctx context.Context, sequence uint64) (bool, error) {
	config := c.Config.Get()
	if !config.HasRevealingSource() {
		return false, nil
	}
	event, err := c.Bus.Event(ctx, sequence)
	if err != nil {
		return false, err
	}
	source := intake.RouteOf(config, c.Bus, event).Source
	return source != nil && source.Reveal, nil
}
