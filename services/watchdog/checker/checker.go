// Package checker looks at the installation in each pass. It runs the alerts' checks, escalates dead letters that
// nobody has taken, and writes the digests. It also watches whether NATS can be reached.
package checker

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/monitor/check"
	"github.com/motlan/motlan/internal/monitor/direct"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Checker belongs to one watchdog. Its passes must not overlap.
type Checker struct {
	monitor.Stores
	Checks []check.Check
	// Send sends a notice at once and without NATS.
	Send direct.Sender
	Log  zerolog.Logger

	// outage is when NATS was last unreachable under a `bus` alert, in Unix nanoseconds.
	outage atomic.Int64
}

type pass struct{ *check.Pass }

// Pass makes one pass. It goes on after a part has failed.
func (c *Checker) Pass(ctx context.Context, settings *config.Config) error {
	begun, err := check.Begin(ctx, c.Stores, settings, c.lastOutage())
	if err != nil {
		return err
	}
	p := pass{begun}
	err = p.sendGroups(ctx)
	add := func(failure error) {
		if !errors.Is(err, failure) { // checks that share a fact fail with the same error
			err = errors.Join(err, failure)
		}
	}
	for _, one := range c.Checks {
		add(p.Run(ctx, one))
	}
	add(p.tally(ctx))
	dead, failure := p.DeadLetters()
	if add(failure); failure != nil {
		return err
	}
	return errors.Join(err, p.escalate(ctx, dead), p.sendDigests(ctx, dead))
}

// RecordTask fires the `watchdog` alert while a task keeps failing, unless the `bus` alert explains the failure.
func (c *Checker) RecordTask(ctx context.Context, settings *config.Config, task string, failure error) error {
	if ctx.Err() != nil || !c.Bus.Conn.IsConnected() {
		return nil
	}
	return check.RecordTask(ctx, c.Stores, settings, task, failure, c.lastOutage())
}

func (c *Checker) lastOutage() time.Time { return time.Unix(0, c.outage.Load()) }

// sendGroups sends the groups of dead letters whose pause is over.
func (p pass) sendGroups(ctx context.Context) (err error) {
	enqueue := func(m *pb.Memo) bool { return alertstore.EnqueueGroups(p.Config, m, p.Now) }
	for key, m := range p.Memos {
		if len(m.Causes) > 0 && enqueue(m.Memo) {
			err = errors.Join(err, p.Alerts.Update(ctx, key, enqueue))
		}
	}
	return err
}
