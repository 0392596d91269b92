package watchdog

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/monitor/check"
	"github.com/motlan/motlan/internal/store/backup"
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
