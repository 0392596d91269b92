// Package recovery stores what a loss calls for, so that the services can start and not take it for an empty past.
//
// Every step can be done twice, and the loss is marked last. So a crash in between only means doing them again.
package recovery

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/integrity"
	"github.com/motlan/motlan/internal/store/ledger"
	"github.com/motlan/motlan/internal/store/loss"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Options is what a recovery needs.
type Options struct {
	Bus    *bus.Bus
	Config *config.Live
	Log    zerolog.Logger
	// DisableUsers disables every user, since one that a person had disabled may be back.
	DisableUsers func(context.Context, *bus.Bus) (int, error)
	// ReadmitRests admits the records that erasures have kept of batches.
	ReadmitRests func(context.Context, *config.Live, *bus.Bus, *ledger.Ledger) error
}

// Run recovers from the newest loss, if that is still to do. No service of this process may have started.
func Run(ctx context.Context, o Options) error {
	for {
		found, err := unrecovered(ctx, o)
		if err != nil || found == nil {
			return err
		}
		for _, d := range found.Streams {
			o.Log.Error().Str("stream", d.Stream).Msg("the store was damaged: " + loss.Describe(d, phrase.English, time.Local))
		}
		if err := o.recoverFrom(ctx, found); err != nil {
			return fmt.Errorf("cannot recover from damage to the store: %w; start again, or move data_dir aside and run `motlan restore`", err)
		}
		if err := o.Bus.ChangeLoss(ctx, found, func(l *pb.Loss) { l.Recovered = true }); err != nil {
			return err
		}
	}
}

// Await is Run for a process that has no right to recover: it waits until another has.
func Await(ctx context.Context, o Options) error {
	for told := false; ; told = true {
		if found, err := unrecovered(ctx, o); err != nil || found == nil {
			return err
		}
		if !told {
			o.Log.Warn().Msg("the store was damaged; waiting for a watchdog to start and deal with that")
		}
		if !retry.Sleep(ctx, time.Second) {
			return ctx.Err()
		}
	}
}

func unrecovered(ctx context.Context, o Options) (*pb.Loss, error) {
	var losses []*pb.Loss
	err := bus.RetryTransient(ctx, o.Log, func() (err error) {
		losses, err = o.Bus.Losses(ctx)
		return err
	})
	if n := len(losses); err == nil && n > 0 && !losses[n-1].Recovered {
		return losses[n-1], nil
	}
	return nil, err
}

func (o Options) recoverFrom(ctx context.Context, found *pb.Loss) error {
	harmed := func(bucket bus.Bucket) *pb.Damage {
		if d := integrity.DamageTo(found, bucket.Stream()); !loss.IsHarmless(d) {
			return d
		}
		return nil
	}
	if d := harmed(bus.Gates); d != nil {
		if err := o.pause(ctx, d); err != nil {
			return err
		}
	}
	if harmed(bus.Users) != nil {
		if _, err := o.DisableUsers(ctx, o.Bus); err != nil {
			return err
		}
	}
	if harmed(bus.Sessions) != nil { // a sign-out may be what is lost
		if err := o.Bus.DeleteKeys(ctx, bus.Sessions, ">"); err != nil {
			return err
		}
	}
	if err := o.doubtRuns(ctx, integrity.DamageTo(found, bus.Runs.Stream()), harmed(bus.Meta)); err != nil {
		return err
	}
	return index.Remove(o.Config.Get().Server.DataDir) // it lists what is gone
}

// pause pauses each destination whose gate may have been paused.
func (o Options) pause(ctx context.Context, d *pb.Damage) error {
	gates, err := gatestore.Open(ctx, o.Bus)
	if err != nil {
		return err
	}
	c := o.Config.Get()
	for _, shop := range c.Shops {
		for _, to := range c.DestinationsOf(shop) {
			if !mayHaveLost(d, bus.Gates, to.ID) {
				continue
			}
			if err := gates.Pause(ctx, to, "motlan", "its gate was lost from the store"); err != nil {
				return err
			}
		}
	}
	return nil
}

func mayHaveLost(d *pb.Damage, bucket bus.Bucket, key string) bool {
	return d != nil && (!d.Exact || slices.Contains(d.Keys, bucket.Fingerprint(key)))
}
