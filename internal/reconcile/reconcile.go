// Package reconcile compares three lists of a flow's orders: the platform's, the ledger's and the target's.
// A list that cannot be read makes the report incomplete, never clean.
package reconcile

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/monitor/check"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Reconciler is safe for concurrent use, also on one flow: the ledger admits an order once.
type Reconciler struct {
	monitor.Stores
	Caller *destination.Client
	Log    zerolog.Logger

	schedules kv.Table[*pb.ReconcileSchedule]
	reports   kv.Table[*pb.ReconcileReports]
	caughtUp  atomic.Pointer[catchUp]
}

// Open returns the installation's reconciler.
func Open(ctx context.Context, s monitor.Stores, caller *destination.Client, log zerolog.Logger) (*Reconciler, error) {
	r := &Reconciler{Stores: s, Caller: caller, Log: log}
	meta, err := s.Bus.Store(ctx, bus.Meta)
	r.schedules.Store, r.reports.Store = meta, meta
	return r, err
}

// A Request is for one reconciliation of a flow that has `reconcile`.
type Request struct {
	Flow flow.Flow
	// By is the person who asks, if one does.
	By string
	// Within is how long the lists may take.
	Within time.Duration
}

// Run reconciles, stores the report, and raises or clears the alert. An error means that NATS failed or ctx ended.
func (r *Reconciler) Run(ctx context.Context, request Request) (*pb.ReconcileReport, error) {
	f, now := request.Flow, r.Bus.Now()
	schedule, err := r.EnsureSchedule(ctx, f)
	if err != nil {
		return nil, err
	}
	trimmed, err := r.Bus.Trimmed(ctx)
	if err != nil {
		return nil, err
	}
	w := windowOf(f, schedule.FirstStart.AsTime(), schedule.ComparedUntil.AsTime(), trimmed.Reach.AsTime(), now)
	c := &comparison{Reconciler: r, flow: f, window: w, orders: keys{}, missing: keys{}, aliases: map[string]string{}}
	reading, cancel := context.WithTimeout(ctx, request.Within)
	defer cancel()
	c.compare(reading, now)
	report := &pb.ReconcileReport{
		At: timestamppb.New(now), By: request.By, From: timestamppb.New(w.from), To: timestamppb.New(w.to),
		Checked: uint32(c.checked), Incomplete: c.incomplete, Phrase: phrase.Join(c.reasons...).Stored(),
		Missing: c.missing.list(), Absent: c.absent.list(), Duplicated: c.duplicated.list(),
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	r.Log.Info().Str("shop", f.Shop.Slug).Str("flow", f.Name).Int("checked", c.checked).Int("missing", len(c.missing)).
		Int("absent", len(c.absent)).Int("duplicated", len(c.duplicated)).Strs("incomplete", c.incomplete).Msg("reconciled")
	if err = r.storeReport(ctx, f, report); err == nil && len(c.incomplete) == 0 {
		err = r.extendCoverage(ctx, f, w.to)
	}
	return report, errors.Join(err, check.RecordReconciliation(ctx, r.Alerts, f, alert.Reconciliation{
		Checked: c.checked, Incomplete: phrase.Join(c.reasons...),
		Missing: report.Missing.Keys, Absent: report.Absent.Keys, Duplicated: report.Duplicated.Keys,
	}, r.Bus.Now()))
}

func storedKey(kind string, f flow.Flow) string {
	return bus.ReconcileKey(kind, f.Shop.ID(), f.ID())
}
