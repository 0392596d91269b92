// Package drill plays the six failures against a user's own flow, with a stand-in for every destination and channel.
package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/cli/dryrun"
	"github.com/motlan/motlan/internal/cli/sample"
	"github.com/motlan/motlan/internal/core/flow"
)

// maxRecords keeps a scene well within its patience.
const maxRecords = 100

// A Drill is one flow and a sample that starts it.
type Drill struct {
	Flow   flow.Flow
	Sample sample.Sample
	// Progress, if set, gets each verdict as it is reached.
	Progress func(Verdict)

	due     []int // how many of the sample's records each step is called for
	writing []int // the steps that write for any of them
	result  Result
}

// Run returns an error only if there is no result.
func (d *Drill) Run(ctx context.Context) (Result, error) {
	if err := d.rehearse(); err != nil {
		return Result{}, err
	}
	d.result = Result{Format: format, Shop: d.Flow.Shop.Slug, Flow: d.Flow.Name, At: time.Now(), LostReplies: []LostReply{}}
	for i, play := range plays {
		verdict := Verdict{Number: i + 1, Title: play.title}
		err := play.run(d, ctx, &verdict)
		if ctx.Err() != nil {
			return Result{}, errors.New("the drill was stopped before its end")
		}
		if verdict.Passed = err == nil; verdict.Passed {
			d.result.Passed++
		} else {
			verdict.Why = err.Error()
		}
		if d.result.Failures = append(d.result.Failures, verdict); d.Progress != nil {
			d.Progress(verdict)
		}
	}
	return d.result, nil
}

// rehearse works out what one delivery on a quiet day should write.
func (d *Drill) rehearse() error {
	const advice = "a drill needs a sample that runs; see `motlan try`"
	event, err := d.Sample.Event(time.Now())
	if err != nil {
		return err
	}
	report := dryrun.Of(d.Flow, event)
	if err := report.Err(); err != nil {
		return fmt.Errorf("%w; %s", err, advice)
	}
	if len(report.Records) > maxRecords {
		return fmt.Errorf("the sample has %d records, and a drill takes %d; keep a few", len(report.Records), maxRecords)
	}
	d.due = make([]int, len(d.Flow.Steps))
	for _, record := range report.Records {
		for i, step := range record.Steps {
			d.due[i] += min(len(step.Requests), 1)
		}
	}
	for i, step := range d.Flow.Steps {
		switch to := d.Flow.To(step); {
		case d.due[i] == 0:
		case to.Type == "ai" && step.Example.Value == nil:
			return fmt.Errorf("the stand-in for step %s has nothing to answer; give the step an `example`", step.Name)
		case !step.Reads(to):
			d.writing = append(d.writing, i)
		}
	}
	if slices.Max(d.due) == 0 {
		return fmt.Errorf("the sample reaches no step; %s", advice)
	}
	return nil
}

// unstableKey says that the key depends on a field in which a resend differs, which `check` cannot know.
func (d *Drill) unstableKey() error {
	if d.Flow.PerDelivery || slices.Equal(d.keys(d.Sample), d.keys(d.Sample.Resent(2))) {
		return nil
	}
	return fmt.Errorf("the key `%s` depends on the delivery, so a resent order is taken for a new one; "+
		"use what names the order itself, such as .id", d.Flow.Key)
}

// keys lists the keys of a sample's records.
func (d *Drill) keys(s sample.Sample) (keys []string) {
	event, _ := s.Event(time.Now()) // it has been verified before
	for _, record := range dryrun.Of(d.Flow, event).Records {
		keys = append(keys, record.Key)
	}
	return keys
}
