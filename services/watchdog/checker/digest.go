package checker

import (
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// reconciledWithin is a day, with room for daylight saving and a slow reconciliation.
const reconciledWithin = 26 * time.Hour

// sendDigests sends each shop its own digest, and the technical channels one over all shops.
func (p pass) sendDigests(ctx context.Context, dead map[*config.Shop][]index.Death) (err error) {
	s := &digestReader{pass: p, dead: dead}
	for _, shop := range p.Config.Shops {
		if len(shop.Notify) == 0 {
			continue
		}
		err = errors.Join(err, p.daily(ctx, "digest."+shop.ID(), shop, func(due time.Time) (*pb.Notice, error) {
			f, err := s.figures(ctx, shop, due)
			return notice.For(p.Config, shop).Digest(calendar.Midnight(shop, due, -1), f), err
		}))
	}
	main := alert.MainShop(p.Config)
	if main == nil || len(p.Config.Watchdog.Notify) == 0 {
		return err
	}
	return errors.Join(err, p.daily(ctx, "digest._all", main, func(due time.Time) (*pb.Notice, error) {
		var all []alert.Figures
		for _, shop := range p.Config.Shops {
			f, err := s.figures(ctx, shop, due)
			if err != nil {
				return nil, err
			}
			all = append(all, f)
		}
		return notice.For(p.Config, nil).DigestOfAll(calendar.Midnight(main, due, -1), all), nil
	}))
}

// daily sends what write returns once in each of the shop's days, from the first start on.
func (p pass) daily(ctx context.Context, key string, shop *config.Shop, write func(time.Time) (*pb.Notice, error)) error {
	m := p.Memos.Get(key)
	if m.At == nil {
		m.At = timestamppb.New(p.Now)
		return p.Alerts.Save(ctx, m)
	}
	due, unsent := calendar.DailyDue(shop, shop.Alerts.Digest, m.At.AsTime(), m.Through.AsTime(), p.Now)
	if !unsent {
		return nil
	}
	n, err := write(due)
	if err != nil {
		return err
	}
	m.Through = timestamppb.New(due)
	alertstore.Enqueue(m.Memo, n)
	return p.Alerts.Save(ctx, m)
}

// A digestReader gathers the digests' figures, and reads what all shops share once.
type digestReader struct {
	pass
	dead     map[*config.Shop][]index.Death
	read     bool
	backlogs []index.Backlog
	causes   []index.Cause
	waits    []index.WaitCount
	firing   []*pb.Alert
	gates    monitor.GateSet
}

// figures covers the shop's day before that of due.
func (s *digestReader) figures(ctx context.Context, shop *config.Shop, due time.Time) (alert.Figures, error) {
	if err := s.readShared(ctx); err != nil {
		return alert.Figures{}, err
	}
	f := alert.Figures{Shop: shop, Awaiting: len(s.dead[shop])}
	if f.Awaiting > 0 {
		f.Oldest = s.dead[shop][0].DiedAt.Time
	}
	from, to := calendar.Midnight(shop, due, -1), calendar.Midnight(shop, due, 0)
	day, err := s.Index.Period(ctx, shop.ID(), from, to)
	count, countErr := s.Index.CountOrders(ctx, shop.ID(), from, to)
	f.Orders, f.Manual, f.LongestWait = count.Orders, count.Manual, day.Slowest
	s.addPresent(&f)
	s.addWaiting(&f)
	return f, errors.Join(err, countErr, s.addCost(&f, due), s.addFlows(ctx, &f, due))
}

func (s *digestReader) readShared(ctx context.Context) error {
	if s.read {
		return nil
	}
	var errs [5]error
	s.backlogs, errs[0] = s.Index.Backlogs(ctx)
	s.firing, errs[1] = s.Alerts.Firing(ctx)
	s.gates, errs[2] = s.AllGates()
	s.causes, errs[3] = s.Index.Causes(ctx)
	s.waits, errs[4] = s.Index.Waits(ctx)
	err := errors.Join(errs[:]...)
	s.read = err == nil
	return err
}

func (s *digestReader) addPresent(f *alert.Figures) {
	for _, backlog := range s.backlogs {
		if backlog.Shop == f.Shop.ID() {
			f.LongestWait = max(f.LongestWait, s.Now.Sub(backlog.Since.Time))
		}
	}
	for _, firing := range s.firing {
		if firing.Shop == f.Shop.ID() {
			f.Alerts++
		}
	}
}

// addWaiting adds the runs that wait, but neither for a destination nor as dead letters.
func (s *digestReader) addWaiting(f *alert.Figures) {
	for _, cause := range s.causes {
		if cause.Shop != f.Shop.ID() || cause.Needs == "" {
			continue
		}
		if f.Awaiting += cause.Runs; cause.Needs == run.NeedsApproval {
			f.Approvals += cause.Runs
		} else {
			f.Changed += cause.Runs
		}
		if f.Oldest.IsZero() || cause.Since.Before(f.Oldest) {
			f.Oldest = cause.Since.Time
		}
	}
	for _, wait := range s.waits {
		if wait.Shop == f.Shop.ID() && (wait.WaitsFor == run.ForTime || wait.WaitsFor == run.ForEvent) {
			f.Sleeping += wait.Runs
		}
	}
}

// addCost leaves out the channels, whose spending is not kept by shop.
func (s *digestReader) addCost(f *alert.Figures, due time.Time) error {
	for _, to := range f.Shop.Destinations {
		g, err := s.gates.Of(to)
		if err != nil {
			return err
		}
		if calls, money := g.SpentYesterday(due); money > 0 {
			f.Calls, f.Money = f.Calls+calls, f.Money+money
		}
	}
	return nil
}

func (s *digestReader) addFlows(ctx context.Context, f *alert.Figures, due time.Time) error {
	for _, settings := range s.Config.FlowsOf(f.Shop) {
		used := flow.Flow{Flow: settings, Shop: f.Shop, Config: s.Config}
		if last := s.LastReconciled(used); s.Now.Sub(last.At.AsTime()) < reconciledWithin {
			f.Reconciliations = append(f.Reconciliations, last.Line)
		} else if used.Reconcile != nil {
			f.Reconciliations = append(f.Reconciliations, notice.For(s.Config, f.Shop).NotReconciled(used.Name))
		}
		if !slices.ContainsFunc(used.Steps, func(step *config.Step) bool { return step.To != "" && used.To(step).Driver.Spec().IsModel }) {
			continue
		}
		week, err := s.Index.Outputs(ctx, f.Shop.ID(), used.ID(), calendar.Midnight(f.Shop, due, -7), calendar.Midnight(f.Shop, due, 0))
		if err != nil {
			return err
		}
		f.AIRuns, f.BadAIRuns = f.AIRuns+week.Runs, f.BadAIRuns+week.Bad
	}
	return nil
}
