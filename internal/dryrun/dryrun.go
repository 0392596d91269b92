// Package dryrun works out what a flow would do with events. It does no I/O.
package dryrun

import (
	"errors"
	"fmt"
	"os"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
)

// The outcomes of a Record. The last four need an earlier record.
const (
	Runs      = "runs"
	Dead      = "dead"
	Ignored   = "ignored"
	Cancels   = "cancels"
	Duplicate = "duplicate"
	Kept      = "kept"
	Changes   = "changes"
	Stale     = "stale"
	Resumes   = "resumes"
)

// A Result is what would become of one event. It holds none of the config's secrets.
type Result struct {
	// Sample names the event, in a Series.
	Sample  string   `json:"sample,omitempty"`
	Shop    string   `json:"shop"`
	Flow    string   `json:"flow"`
	Records []Record `json:"records"`

	// Applied is the flow that Flow names.
	Applied flow.Flow `json:"-"`
}

// A Record is one order, or whatever else the event holds.
type Record struct {
	Type    string `json:"type"`
	Key     string `json:"key,omitempty"`
	Label   string `json:"label,omitempty"`
	Outcome string `json:"outcome"`
	Class   string `json:"class,omitempty"`
	Reason  string `json:"reason,omitempty"`
	// Steps are what the record leads to, in order.
	Steps []Step `json:"steps"`
	// Differences are all that the run then leaves to a person.
	Differences []Difference `json:"differences,omitempty"`
	// State is the run's afterwards, in a Series.
	State string `json:"state,omitempty"`

	// Started says that the record opened its run.
	Started bool `json:"-"`
	// InCorrection says that a dead record died at an `amend` or an `undo`.
	InCorrection bool `json:"-"`
}

// A Sample is an event, and what the user calls it.
type Sample struct {
	Name  string
	Event bus.Event
}

// A Series is what would become of several events, each coming when the one before has been dealt with.
type Series struct {
	Samples []Result `json:"samples"`
}

// Of classifies the event as the services would, and renders the requests of each run.
func Of(f flow.Flow, event bus.Event) Result {
	result := OfSeries(f, Sample{Event: event}).Samples[0]
	for i := range result.Records {
		record := &result.Records[i]
		if record.Outcome == Kept && record.State == "" { // no order follows it
			record.Outcome = Ignored
		}
		record.State = ""
	}
	return result
}

// OfSeries is Of for several events, which meet the runs that the earlier ones have left.
func OfSeries(f flow.Flow, samples ...Sample) (series Series) {
	l := newLedger(f, nil)
	for i, sample := range samples {
		event, result := sample.Event, Result{Sample: sample.Name, Shop: f.Shop.Slug, Flow: f.Name, Applied: f}
		event.Sequence, l.lastEvent = uint64(i+1), i == len(samples)-1
		plan := Classify(f, event)
		for _, a := range plan.Entries {
			record := l.admit(a)
			record.Key, record.Label, record.Reason = hide(f, record.Key), hide(f, record.Label), hide(f, record.Reason)
			result.Records = append(result.Records, record)
		}
		for _, finding := range plan.Ignored {
			result.Records = append(result.Records, Record{
				Type: event.Type, Key: hide(f, finding.Key), Outcome: Ignored, Reason: finding.Reason, Steps: []Step{},
			})
		}
		series.Samples = append(series.Samples, result)
	}
	return series
}

// Classify says what each of the event's records means to the flow.
func Classify(f flow.Flow, event bus.Event) intake.Plan {
	return intake.Route{
		Event: event, Source: f.Shop.Sources[event.Source], Flows: []flow.Flow{f}, Limit: int(f.Config.Server.MaxBody),
	}.Plan()
}

func (r *Record) die(why run.Refusal) {
	r.Outcome, r.Class, r.Reason = Dead, why.Class.Name(), why.Reason.In(phrase.Locale(os.Getenv))
}

// Err says why the first dead letter would be one. It is nil if there would be none.
func (r Result) Err() error {
	for _, record := range r.Records {
		if record.Outcome == Dead {
			return errors.New("the record would be a dead letter: " + record.Reason)
		}
	}
	return nil
}

// Err is that of the first sample that has one.
func (s Series) Err() error {
	for _, result := range s.Samples {
		if err := result.Err(); err != nil {
			return fmt.Errorf("%s: %w", result.Sample, err)
		}
	}
	return nil
}
