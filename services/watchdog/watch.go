package watchdog

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/monitor/alertstore"
)

// A pass is one look at the installation. Its memos are read before any fact is, so a watchdog
// whose facts are older than another's decision cannot undo it.
type pass struct {
	*watchdog
	config *config.Config
	known  alertstore.Entries
	now    time.Time
}

func (w *watchdog) watch(ctx context.Context, c *config.Config) error {
	known, err := w.store.Load(ctx)
	if err != nil {
		return err
	}
	p := pass{w, c, known, w.Bus.Now()}
	return errors.Join(
		p.tellGroups(ctx),
		p.check(ctx, p.sources, alert.Silence),
		p.check(ctx, p.signatures, alert.Signatures),
		p.check(ctx, p.storage, alert.Storage),
		p.check(ctx, p.gates, alert.Breaker, alert.Budget, alert.Credit),
		p.dropReconciliations(ctx),
		p.watchRuns(ctx),
	)
}

// watchRuns is the part of a pass that needs the index.
func (p pass) watchRuns(ctx context.Context) error {
	if err := p.Index.CatchUp(ctx); err != nil {
		return err
	}
	dead, err := p.deadByShop(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		p.check(ctx, dead.judge, alert.DeadLetters, alert.Oldest),
		p.check(ctx, p.errorRates, alert.ErrorRate),
		p.check(ctx, p.backlogs, alert.Backlog),
		p.check(ctx, p.ignoredFlows, alert.Ignored),
		p.escalate(ctx, dead),
		p.sendDigests(ctx, dead),
	)
}

// check makes the alerts of some kinds match what judge finds. If it fails they stay as they are.
func (p pass) check(ctx context.Context, judge func(context.Context, *alert.Rules) error, kinds ...alert.Kind) error {
	rules := alert.Rules{
		Now: p.now, Outage: time.Unix(0, p.outage.Load()),
		Firing: func(t alert.Topic) bool { return p.known.Get(t.Key()).Alert != nil },
	}
	err := judge(ctx, &rules)
	if err != nil {
		return err
	}
	found := map[string]bool{}
	for _, f := range rules.Findings {
		found[f.Key()] = true
		if m := p.known.Get(f.Key()); alertstore.Fire(p.config, m.Memo, f, p.now) {
			err = errors.Join(err, p.store.Save(ctx, m))
		}
	}
	for key, m := range p.known {
		if !found[key] && slices.Contains(kinds, alert.Kind(m.Alert.GetKind())) && alertstore.Resolve(p.config, m.Memo, p.now) {
			err = errors.Join(err, p.store.Save(ctx, m))
		}
	}
	return err
}

// dropReconciliations resolves the alerts of flows that are no longer reconciled, since nothing else will.
func (p pass) dropReconciliations(ctx context.Context) (err error) {
	for _, m := range p.known {
		if alert.Kind(m.Alert.GetKind()) != alert.Reconcile {
			continue
		}
		shop, flow := p.config.ShopByID(m.Alert.Shop), m.Alert.About
		if shop == nil || !slices.Contains(shop.Flows, flow) || p.config.Flows[flow].Reconcile == nil {
			alertstore.Resolve(p.config, m.Memo, p.now)
			err = errors.Join(err, p.store.Save(ctx, m))
		}
	}
	return err
}
