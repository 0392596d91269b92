package intake

import (
	"context"
	"strconv"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Ledger is a ledger.Ledger or a ledger.Direct.
type Ledger interface {
	Locate(context.Context, run.Arrival) (run.Arrival, error)
	Admit(context.Context, run.Arrival) (pb.Effect, error)
}

// Admit applies one record to the run that has its key, or opens that run, and returns what the record did.
// Every record enters the ledger here: from the classifier, a rerun, a keyless replay or a reconciliation.
// Admitting the same record again changes nothing.
func Admit(ctx context.Context, l Ledger, a run.Arrival) (*pb.Finding, error) {
	located, err := l.Locate(ctx, a)
	if err != nil {
		return nil, err
	}
	effect, err := l.Admit(ctx, located)
	finding := findingOf(located, effect)
	finding.Key = a.ShownKey() // people search by the record's own key, even if the run has an older form of it
	return finding, err
}

// findingOf describes the effect of a record for its event's verdict.
func findingOf(a run.Arrival, effect pb.Effect) *pb.Finding {
	finding := &pb.Finding{Effect: effect, Flow: a.Flow, Position: a.Input.Position, Key: a.ShownKey(), Label: a.Label}
	if effect == run.Ignored {
		finding.Reason, finding.Phrase = a.Unwanted.String(), a.Unwanted.Stored()
	} else {
		finding.Run = a.RunID()
	}
	return finding
}

// maxIgnored is how many unwanted records of one event get a finding each.
const maxIgnored = 1000

// unwanted is the finding about a record that no flow takes. It has the key and label that the source's
// flows would give the record, or else its id, so that a search for the order finds the reason.
func (r Route) unwanted(input *pb.Input, record any) *pb.Finding {
	reason := phrase.New("ignored.no_flow_for_source", "Source", r.Event.Source)
	if len(r.Flows) > 0 {
		reason = phrase.New("ignored.no_flow_for_event", "Event", strconv.Quote(input.EventType), "Source", r.Event.Source)
	}
	finding := findingOf(run.Arrival{Input: input, Unwanted: reason}, run.Ignored)
	object, isObject := record.(map[string]any)
	if !isObject {
		return finding
	}
	for _, f := range r.Flows {
		if f.On.Source != r.Event.Source {
			continue
		}
		// The expressions were written for another type of record, so they may fail.
		scope := f.Scope(input, record)
		value, _ := f.Key.Key(record, f.KeyScope(scope))
		key, err := flow.KeyOf(value)
		if err != nil {
			continue
		}
		finding.Key, finding.Label = f.ShownKey(record, key), f.ShownLabel(record, scope, key)
		return finding
	}
	id, _ := flow.KeyOf(object["id"])
	finding.Key = mask.UnjudgedKey(id.Text)
	return finding
}
