package intake

import (
	"context"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Admit applies one record to the run that has its key, or opens that run, and returns what the record did.
// Every record enters the ledger here: from the classifier, a rerun, a keyless replay or a reconciliation.
// Admitting the same record again changes nothing.
func Admit(ctx context.Context, l *ledger.Ledger, a run.Arrival) (*pb.Finding, error) {
	located, err := l.Locate(ctx, a)
	if err != nil {
		return nil, err
	}
	effect, err := l.Admit(ctx, located)
	finding := findingOf(located, effect)
	finding.Key = a.Key.Text // people search by the record's own key, even if the run has an older form of it
	return finding, err
}

// findingOf describes the effect of a record for its event's verdict.
func findingOf(a run.Arrival, effect pb.Effect) *pb.Finding {
	finding := &pb.Finding{Effect: effect, Flow: a.Flow, Position: a.Input.Position, Key: a.Key.Text, Label: a.Label}
	if effect == run.Ignored {
		finding.Reason, finding.Phrase = a.Unwanted.String(), a.Unwanted.Stored()
	} else {
		finding.Run = a.RunID()
	}
	return finding
}
