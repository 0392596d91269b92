// Package drill plays six failures and three changes of an order against a user's own flow, with a stand-in for every
// destination and channel.
package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/cli/play"
	"github.com/motlan/motlan/internal/cli/sample"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/dryrun"
)

const (
	// maxRecords keeps a play well within orderTimeout.
	maxRecords  = 100
	overlapping = 10
)

// A Drill is one flow and a sample that starts it.
type Drill struct {
	Flow   flow.Flow
	Sample sample.Sample
	// Awaited has records that the flow's waits are for. A wait ends without one too, with a record of no use to later steps.
	Awaited []dryrun.Sample
	// Out gets the text for a person, as the drill goes on.
	Out io.Writer
}

// Run returns an error only if there is no result.
func (d *Drill) Run(ctx context.Context) (_ Result, err error) {
	fmt.Fprintf(d.Out, "Drill of %s in %s, on stand-ins. Nothing real is called.\n", d.Flow.Name, d.Flow.Shop.Slug)
	advice := adviceOnWaits(d.Flow, d.Awaited)
	if d.Flow, err = withoutWaits(d.Flow, d.Awaited); err != nil {
		return Result{}, err
	}
	if slices.ContainsFunc(d.Flow.Steps, func(s *config.Step) bool { return s.To == waitEnder }) {
		fmt.Fprintln(d.Out, "Each wait ends at once with what it is for, and each approval is given.")
	}
	if slices.ContainsFunc(slices.Collect(d.Flow.Calls()), func(s *config.Step) bool { return s.SQL != nil }) {
		fmt.Fprintln(d.Out, "No SQL is run: a database's stand-in takes each statement's values, and honours its key as motlan_writes does.")
	}
	fmt.Fprintln(d.Out)
	steps, err := d.expectedCalls()
	if err != nil {
		return Result{}, fmt.Errorf("%w%s", err, advice)
	}
	target := play.Target{
		Steps: steps, SameBytes: d.Flow.PerDelivery, Overlapping: overlapping, Forgeries: 1, Silence: time.Second,
		WithOrder: d.withOrder,
	}
	result := Result{Format: format, Shop: d.Flow.Shop.Slug, Flow: d.Flow.Name, At: time.Now()}
	for _, failure := range play.Failures {
		if d.Sample.Source.Descriptor.NoWebhook && (failure == play.Forgery || failure == play.Silence) {
			fmt.Fprintf(d.Out, "- %d. %s: not for a source without a webhook\n", failure, failure.Title())
			continue
		}
		found, err := d.play(ctx, target, failure)
		if ctx.Err() != nil {
			return Result{}, errStopped
		}
		one := FailureResult{Number: int(failure), Title: failure.Title(), Played: played(target, failure), Writes: found.Writes}
		if one.Passed = err == nil; one.Passed {
			one.Seen = seen[failure]
			result.Passed++
		} else {
			one.Why = err.Error()
		}
		one.print(d.Out)
		result.Failures, result.LostReplies = append(result.Failures, one), append(result.LostReplies, found.LostReplies...)
	}
	result.LostReplies = slices.DeleteFunc(result.LostReplies, func(lost play.LostReply) bool {
		return slices.ContainsFunc(d.Flow.Steps, func(s *config.Step) bool { return s.Name == lost.Step && s.To == waitEnder })
	})
	d.playChanges(ctx, steps, func(one ChangeResult) {
		one.print(d.Out)
		result.Changes = append(result.Changes, one)
	})
	if ctx.Err() != nil {
		return Result{}, errStopped
	}
	result.printSummary(d.Out)
	return result, nil
}

var errStopped = errors.New("the drill was stopped before its end")

// play adds what only the user's own config shows, since the installation under test has other channels and times.
func (d *Drill) play(ctx context.Context, target play.Target, failure play.Failure) (play.Findings, error) {
	if failure == play.Silence {
		if err := cmp.Or(d.silenceOff(), d.nobodyToTell()); err != nil {
			return play.Findings{}, err
		}
	}
	found, err := target.Play(ctx, failure)
	switch failure {
	case play.Resend:
		err = errors.Join(err, d.unstableKey())
	case play.WrongData:
		err = cmp.Or(err, d.nobodyToTell())
	}
	return found, err
}

// expectedCalls works out what one delivery on a normal day should call.
func (d *Drill) expectedCalls() ([]play.Step, error) {
	const advice = "a drill needs a sample that runs; see `motlan try`"
	event, err := d.Sample.Event(time.Now())
	if err != nil {
		return nil, err
	}
	tried := dryrun.Of(d.Flow, event)
	if err := tried.Err(); err != nil {
		return nil, fmt.Errorf("%w; %s", err, advice)
	}
	if len(tried.Records) > maxRecords {
		return nil, fmt.Errorf("the sample has %d records, and a drill takes %d; keep a few", len(tried.Records), maxRecords)
	}
	steps := make([]play.Step, len(d.Flow.Steps))
	calls, runs := countCalls(tried)
	for i, step := range d.Flow.Steps {
		to := d.Flow.To(step)
		steps[i] = play.Step{
			Name: step.Name, Calls: calls[step.Name], Runs: runs[step.Name], Reads: step.Reads(to), Repeatable: step.Repeatable,
		}
		if steps[i].Calls > 0 && to.Driver.Spec().IsModel && step.Example.Value == nil {
			return nil, fmt.Errorf("the stand-in for step %s has nothing to answer; give the step an `example`", step.Name)
		}
	}
	if !slices.ContainsFunc(steps, func(s play.Step) bool { return s.Calls > 0 }) {
		return nil, fmt.Errorf("the sample reaches no step; %s", advice)
	}
	return steps, nil
}

// countCalls counts, by config.Step.CallName, the units of work that a dry run shows, and the runs that have any.
func countCalls(tried dryrun.Result) (calls, runs map[string]int) {
	calls, runs = map[string]int{}, map[string]int{}
	for _, record := range tried.Records {
		called := map[string]bool{}
		for _, step := range record.Steps {
			if name := strings.TrimSuffix(step.Name+"."+step.Correction, "."); len(step.Requests) > 0 {
				calls[name]++
				called[name] = true
			}
		}
		for name := range called {
			runs[name]++
		}
	}
	return calls, runs
}

func (d *Drill) silenceOff() error {
	if d.Sample.Source.Silence.Duration == 0 {
		return errors.New("the source has `silence: off`, so nobody would notice; give it a time, such as 3h or 7d")
	}
	return nil
}

func (d *Drill) nobodyToTell() error {
	if len(d.Flow.Shop.Notify)+len(d.Flow.Config.Watchdog.Notify) == 0 {
		return errors.New("nobody would be told; add a channel, and name it under the shop's `notify`")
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
