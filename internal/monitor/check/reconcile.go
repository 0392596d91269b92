package check

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/monitor/notice"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// reconcile goes to everyone: the shop knows its orders, and IT can correct the list's credentials.
// RecordReconciliation fires and resolves it.
func reconcile() Check {
	return Check{alert.Kind{Name: "reconcile", Audience: alert.Everyone}, keepReconciled}
}

// keepReconciled keeps only the alerts of flows that are still reconciled, since no report will resolve the others.
func keepReconciled(_ context.Context, p *Pass, e *evaluation) error {
	for _, shop := range p.Config.Shops {
		for _, f := range p.Config.FlowsOf(shop) {
			if f.Reconcile != nil {
				e.unchanged = append(e.unchanged, e.topic(shop, f.Name).Key())
			}
		}
	}
	return nil
}

// RecordReconciliation fires or resolves a flow's alert, tells people again if what is wrong has changed,
// and leaves a line for the next digest.
func RecordReconciliation(ctx context.Context, s *alertstore.Store, f flow.Flow, result alert.Reconciliation, now time.Time) error {
	author := notice.For(f.Config, f.Shop)
	finding := alert.Finding{Topic: reconcileTopic(f), Reconciliation: &result}
	return s.Update(ctx, finding.Key(), func(m *pb.Memo) bool {
		m.At, m.Line = timestamppb.New(now), author.ReconciliationLine(f.Name, result)
		firing := m.Alert != nil
		if result.Clean() {
			alertstore.Resolve(f.Config, m, finding.Kind, now)
		} else if alertstore.Fire(f.Config, m, finding, now) && firing {
			alertstore.Enqueue(m, author.Firing(finding.Kind, m.Alert))
		}
		return true
	})
}

// LastReconciled returns the memo of a flow's newest reconciliation: when it was, and its line for the digest.
func (p *Pass) LastReconciled(f flow.Flow) alertstore.Entry {
	return p.Memos.Get(reconcileTopic(f).Key())
}

func reconcileTopic(f flow.Flow) alert.Topic {
	return alert.Topic{Kind: reconcile().Kind, Shop: f.Shop, About: f.Name}
}
