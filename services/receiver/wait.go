package receiver

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	maxWait = time.Minute
	// inquiryTime is allowed for one inquiry however short the wait, so that the states so far can be given.
	inquiryTime = 2 * time.Second

	firstInquiryAfter = 10 * time.Millisecond
	inquireEvery      = 250 * time.Millisecond
)

// waiterLimits bound the senders that wait. One that finds no place is answered after one inquiry.
var waiterLimits = fair.Limits{Shared: 256, Reserve: 256, Little: 16}

// waitOf reads `?wait=`. Zero means that the sender does not wait.
func waitOf(c call) (time.Duration, *refusal) {
	query := c.URL.Query()
	if !query.Has("wait") || !platform.AnswersOf(c.source).Waits {
		return 0, nil
	}
	var wait config.Duration
	if wait.UnmarshalText([]byte(query.Get("wait"))) != nil {
		return 0, &refusal{status: http.StatusBadRequest,
			message: "`wait` must be a duration from 50ms, with its unit, such as ?wait=10s; nothing was stored"}
	}
	return min(wait.Duration, maxWait), nil
}

// await asks about the event's runs until they have ended, or cannot end in time. It returns the last answer, or nil.
func (rc *receiver) await(ctx context.Context, shop string, stored bus.Stored, wait time.Duration) (report *pb.Report) {
	place := rc.waiters.TryAcquire(shop, 1)
	defer place.Release()
	if place == nil {
		wait = 0
	}
	deadline, inquiry := time.Now().Add(wait), &pb.Inquiry{Shop: shop, EventSequence: stored.Sequence}
	for delay := firstInquiryAfter; ; delay = min(2*delay, inquireEvery) {
		asking, cancel := context.WithTimeout(ctx, inquiryTime)
		latest, err := rc.Bus.Inquire(asking, inquiry)
		cancel()
		if err == nil {
			latest.Truncated = latest.Truncated || report.GetTruncated()
			report, inquiry.Runs = latest, nil
			for _, r := range report.Runs {
				inquiry.Runs = append(inquiry.Runs, r.Id)
			}
		}
		if left := time.Until(deadline); left < 0 || idleFor(report, left) {
			return report
		}
		select {
		case <-ctx.Done():
			return report
		case <-rc.stopping:
			return report
		case <-time.After(min(delay, time.Until(deadline))):
		}
	}
}

// idleFor reports whether the event has reached its runs, and each has ended or sleeps for longer than span.
func idleFor(report *pb.Report, span time.Duration) bool {
	return report != nil && !report.Pending && !slices.ContainsFunc(report.Runs, func(r *pb.Standing) bool {
		return r.State != run.Done && r.State != run.Dead && r.State != run.Closed && r.SleepsMs <= uint64(span.Milliseconds())
	})
}

func ended(report *pb.Report) bool { return idleFor(report, math.MaxInt64) }

type runAnswer struct {
	ID       string                     `json:"id"`
	State    string                     `json:"state"`
	Created  bool                       `json:"created"`
	Results  map[string]json.RawMessage `json:"results"`
	Class    string                     `json:"class,omitempty"`
	Reason   string                     `json:"reason,omitempty"`
	WaitsFor string                     `json:"waits_for,omitempty"`
	Needs    string                     `json:"needs,omitempty"`
}

// addRuns adds what a waiting sender is told to its receipt.
func addRuns(receipt map[string]any, report *pb.Report, duplicate bool) {
	runs := []runAnswer{}
	for _, r := range report.GetRuns() {
		results := map[string]json.RawMessage{}
		for step, result := range r.Results {
			results[step] = json.RawMessage(result)
		}
		runs = append(runs, runAnswer{
			r.Id, r.State.Name(), r.Opened && !duplicate, results, r.Death.GetClass().Name(), r.Death.GetReason(),
			r.WaitsFor.Name(), r.Needs,
		})
	}
	receipt["runs"], receipt["ended"] = runs, ended(report)
	if report.GetTruncated() {
		receipt["truncated"] = true
	}
}
