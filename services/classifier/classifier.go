// Package classifier turns stored events into runs.
//
// Events are pulled ahead into a line for each shop (line.go), and the shops take turns at memory, cores and the
// ledger (budgets.go). An event is first read into a plan (plan.go), whose records are then admitted (admit.go).
package classifier

import (
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/ledger"
)

const (
	drainTime = 3 * time.Second
	retryTime = 250 * time.Millisecond
)

// Options are what the service needs.
type Options struct {
	Config *config.Live
	Bus    *bus.Bus
	Ledger *ledger.Ledger
	Health *health.Tracker
	// Hold is waited for before an event is read under the config.
	Hold health.Hold
	Log  zerolog.Logger
}

type classifier struct {
	Options
	budgets
	ackWait    time.Duration
	hand       *bus.Hand
	lines      fair.Lines
	inProgress sync.WaitGroup
	sources    sequencer
	runs       sequencer
	alone      sync.RWMutex // written while an event that has crashed a process is read
	finished   recentEvents
	copies     bus.CopyCounter
	outage     zerolog.Logger
}

// Run classifies events until ctx ends. It then gives back those that wait, and finishes those in progress.
// It drops them if the store must restart, since the ledger that comes back may first need a recovery.
func Run(ctx context.Context, o Options) error {
	c := &classifier{
		Options: o, budgets: newBudgets(), ackWait: o.Bus.Settings.AckWait.Duration, hand: o.Bus.NewHand(),
		outage: o.Log.Sample(&zerolog.BurstSampler{Burst: 1, Period: 30 * time.Second}),
	}
	work, abandon := context.WithCancel(o.Bus.Working())
	defer abandon()
	ctx, stop := context.WithCancel(ctx)
	defer context.AfterFunc(work, stop)()
	defer stop()
	c.inProgress.Go(func() { c.answerInquiries(ctx) })
	c.inProgress.Go(func() { c.copies.Keep(ctx, o.Bus, o.Log) })
	c.progress()
	for ctx.Err() == nil {
		err := c.pull(ctx, func(d bus.Delivery) { c.enqueue(ctx, work, d) })
		if ctx.Err() == nil {
			c.outage.Warn().Err(err).Msg("cannot pull events; trying again")
			retry.Sleep(ctx, retryTime)
		}
	}
	defer time.AfterFunc(drainTime, abandon).Stop()
	c.lines.Wait()
	c.inProgress.Wait()
	return nil
}

// pull always returns an error.
func (c *classifier) pull(ctx context.Context, take func(bus.Delivery)) error {
	feed, err := c.Bus.Feed(ctx)
	for err == nil {
		var room int
		if room, err = c.hand.Room(ctx, c.lookAhead()); err != nil {
			return err
		}
		c.cores.SetLimits(coreLimits(c.loneShop()))
		err = feed.Pull(ctx, room, take)
		// Pulls go on while the ledger is down, so they are no progress if events only pile up.
		if err == nil && c.hand.Len() < maxEvents {
			c.progress()
		}
	}
	return err
}

func (c *classifier) progress() { c.Health.Progress(bus.Classifier, health.LoopTimeout) }

// lookAhead is how many events may be in hand. With one shop there is no neighbour to look for.
func (c *classifier) lookAhead() int {
	if c.loneShop() {
		return 2 * maxEvents // as many again may wait for their direct jobs
	}
	return c.Bus.Ahead()
}

func (c *classifier) loneShop() bool { return len(c.Config.Get().Shops) == 1 }
