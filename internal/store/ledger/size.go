package ledger

import (
	"math"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A run must fit in one message, above all when it has a write's outcome to store. So a write is claimed only if the run
// would still fit with its records and results at their limits, and only a writer may use the last of the room.

// A TooLargeError says that a change does not fit in the run, which stays as it was.
type TooLargeError struct{ phrase.Phrase }

func tooLarge(limits bus.Limits) phrase.Phrase {
	return phrase.New("run.too_large", "KiB", limits.Run>>10)
}

func noLimits() bus.Limits { return bus.Limits{Run: math.MaxInt32} }

// outcomeRoom is kept for what a claim and its outcome add beside a result: an intent, an attempt, a doubt, a death.
func outcomeRoom(limit int) int { return limit / 64 }

// encodeWithin gives up as little of r as it must to fit in limit.
func (l *Ledger) encodeWithin(r *pb.Run, limit int) ([]byte, error) {
	data, err := kv.Marshal(r)
	if len(data) > limit && run.DropExchanges(r) {
		data, err = kv.Marshal(r)
	}
	if len(data) > limit {
		run.DropDetail(r)
		data, err = kv.Marshal(r)
	}
	if len(data) > limit {
		run.DropUnbegunItems(r, tooLarge(l.limits()), l.Now())
		data, err = kv.Marshal(r)
	}
	if len(data) > limit {
		return nil, TooLargeError{tooLarge(l.limits())}
	}
	return data, err
}

// MakeRoom prepares a run for the claim of a write that stores sent. If the run has no room for that write's outcome,
// it returns the reason for a dead letter.
func (l *Ledger) MakeRoom(e *Entry, sent *pb.Sent) (reason phrase.Phrase) {
	limits := l.limits()
	room := limits.Run - 2*outcomeRoom(limits.Run) - 2*proto.Size(sent)
	if e.fits(room, limits) {
		return reason
	}
	if e.measure(); e.fits(room, limits) { // parts hold some items twice
		return reason
	}
	if run.DropExchanges(e.Run) {
		return l.MakeRoom(e, sent)
	}
	run.DropDetail(e.Run)
	if e.measure(); e.fits(room, limits) {
		return reason
	}
	return tooLarge(limits)
}

// measure sets the run's exact size, which only a whole save keeps.
func (e *Entry) measure() {
	data, _ := kv.Marshal(e.Run) // the save reports a failure
	e.size, e.parts = len(data), nil
}

// fits reports whether the run would take no more than room, once its two records and its results had reached their
// limits. As text, each may take twice its length.
func (e *Entry) fits(room int, limits bus.Limits) bool {
	record, results := 2*limits.Record, 2*limits.Results
	if e.size+2*record+results <= room {
		return true
	}
	for s := range run.Units(e.Run) {
		results -= lengthAsText(s.Result) + lengthAsText(s.Callback)
	}
	growth := max(results, 0) + max(record-lengthAsText(e.Input.GetRecord()), 0) + max(record-lengthAsText(e.Later.GetRecord()), 0)
	return e.size+growth <= room
}

func lengthAsText(json string) int {
	return len(json) + strings.Count(json, `"`) + strings.Count(json, `\`)
}
