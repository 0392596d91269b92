// Package notifier queues the notices of dead letters, changed orders, approvals and a new ledger, and delivers
// every queued notice to its channel.
package notifier

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Notifier queues and delivers notices.
type Notifier struct {
	monitor.Stores
	Config  *config.Live
	Client  *destination.Client
	Metrics *metrics.Meter
	Log     zerolog.Logger

	paces sync.Map // a *rate.Limiter for each shop
}

// DeadLetter tells people of a death, unless they know of it or have dealt with it.
func (nf *Notifier) DeadLetter(ctx context.Context, letter *pb.DeadLetter) error {
	untold := func(r *pb.Run) bool { return run.NeedsDeadLetter(r) && r.Deaths == letter.Death }
	e, err := nf.Ledger.Get(ctx, letter.Run)
	if err != nil || !untold(e.Run) {
		return kv.IgnoreNotFound(err)
	}
	if err := nf.tellDeath(ctx, e.Run); err != nil {
		return err
	}
	_, err = nf.Ledger.Change(ctx, letter.Run, func(r *pb.Run) error {
		if !untold(r) {
			return ledger.ErrUnchanged
		}
		r.Death.Told = true
		return nil
	})
	return kv.IgnoreNotFound(err)
}

// tellDeath tells of a dead run at once if its cause is new, and else adds it to a later message.
func (nf *Notifier) tellDeath(ctx context.Context, r *pb.Run) error {
	c := nf.Config.Get()
	death := notice.Mention(c, r)
	key := strings.Join([]string{"deaths", r.Shop, r.Flow, death.Class.Name(), "_" + death.Step}, ".")
	if err := nf.count(ctx, c, key, death); err != nil {
		return err
	}
	address := creatorOf(c, r)
	if address == "" || death.Class != run.ClassBusiness {
		return nil
	}
	death.ForCreator = true
	person := sha256.Sum256([]byte(strings.ToLower(address)))
	return nf.count(ctx, c, fmt.Sprintf("%s.%x", key, person[:8]), death)
}

func (nf *Notifier) count(ctx context.Context, c *config.Config, key string, death *pb.Mention) error {
	return nf.Alerts.Update(ctx, key, func(m *pb.Memo) bool {
		counted := alert.Count(m, death)
		return alertstore.EnqueueGroups(c, m, nf.Bus.Now()) || counted
	})
}

// NewLedger tells the technical channels of a start on an empty store, which may be the wrong one.
func (nf *Notifier) NewLedger(ctx context.Context) (done bool, err error) {
	at, err := nf.Bus.UnannouncedNewLedger(ctx)
	if err != nil || at == nil {
		return true, err
	}
	if err := nf.Alerts.Publish(ctx, notice.For(nf.Config.Get(), nil).NewLedger(at.AsTime())); err != nil {
		return false, err
	}
	return true, nf.Bus.MarkNewLedgerAnnounced(ctx)
}
