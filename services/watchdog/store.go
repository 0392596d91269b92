package watchdog

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/monitor/check"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/store/backup"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// retryBackupAfter is the longest pause after a backup that failed. Each try reads the whole store.
const retryBackupAfter = time.Hour

// backUpOnSchedule tries again at once after a reload, which may have mended the cause of a failure.
func (w *watchdog) backUpOnSchedule(ctx context.Context) {
	var failure error
	pause := func(c *config.Config) time.Duration {
		if failure != nil {
			return min(c.Backup.Every.Duration, retryBackupAfter)
		}
		return min(c.Backup.Every.Duration, c.Watchdog.Every.Duration)
	}
	w.repeatAfter(ctx, "back up", pause, func(ctx context.Context, c *config.Config) error {
		path, err := backup.TakeIfDue(ctx, c, w.Bus)
		if ctx.Err() != nil || !w.Bus.Conn.IsConnected() { // people are told of that already
			return nil
		}
		if failure = err; path != "" {
			w.Log.Info().Str("file", path).Msg("backed up")
		} else if err != nil {
			w.Log.Error().Err(err).Msg("the scheduled backup failed")
		}
		return check.RecordBackup(ctx, w.Stores, c, failure)
	})
}

// tellOfLosses sends the technical channels one notice for each loss.
func (w *watchdog) tellOfLosses(ctx context.Context) (done bool, _ error) {
	losses, err := w.Bus.Losses(ctx)
	if err != nil {
		return false, err
	}
	for _, loss := range losses {
		if loss.Told || !loss.Recovered {
			continue
		}
		if err := w.Alerts.Publish(ctx, notice.For(w.Config.Get(), nil).Loss(loss)); err != nil {
			return false, err
		}
		if err := w.Bus.ChangeLoss(ctx, loss, func(l *pb.Loss) { l.Told = true }); err != nil {
			return false, err
		}
	}
	return true, nil
}
