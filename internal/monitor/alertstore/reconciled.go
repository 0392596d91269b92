package alertstore

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/monitor/notice"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Reconciled takes the result of a flow's reconciliation. It raises or clears the `reconcile` alert,
// tells people again if what is wrong has changed, and leaves a line for the next digest.
func (s *Store) Reconciled(ctx context.Context, f flow.Flow, result alert.Reconciliation) error {
	author, now := notice.For(f.Config, f.Shop), s.bus.Now()
	finding := alert.Finding{Topic: reconcileTopic(f), Detail: author.Discrepancies(result)}
	return s.Update(ctx, finding.Key(), func(m *pb.Memo) bool {
		m.At, m.Line = timestamppb.New(now), author.ReconciliationLine(f.Name, result)
		firing := m.Alert != nil
		if result.Clean() {
			Resolve(f.Config, m, now)
		} else if Fire(f.Config, m, finding, now) && firing {
			Enqueue(m, author.Firing(m.Alert))
		}
		return true
	})
}

// LastReconciled returns the memo of a flow's newest reconciliation: when it was, and its line for the digest.
func (all Entries) LastReconciled(f flow.Flow) Entry { return all.Get(reconcileTopic(f).Key()) }

func reconcileTopic(f flow.Flow) alert.Topic {
	return alert.Topic{Kind: alert.Reconcile, Shop: f.Shop, About: f.Name}
}
