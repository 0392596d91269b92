package doctor

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/loss"
)

const (
	storeKind = "store"
	// lossFailsFor is how long a loss fails the check. After that it is only listed.
	lossFailsFor = 7 * 24 * time.Hour
)

// CheckStore says what the store has lost. It asks the console, or else reads the files of a stopped embedded server.
func CheckStore(ctx context.Context, c *config.Config, ask func(context.Context) (api.LossList, error)) (checks []Check) {
	asking, cancel := context.WithTimeout(ctx, serviceTimeout)
	defer cancel()
	list, err := ask(asking)
	if err != nil {
		return checkFiles(ctx, c)
	}
	for _, l := range list.Losses {
		subject := "found " + l.FoundAt.Local().Format("2006-01-02 15:04")
		checks = append(checks, Check{Kind: storeKind, Subject: subject, Reason: l.Message, Skipped: time.Since(l.FoundAt) > lossFailsFor})
	}
	if len(checks) == 0 {
		return []Check{{Kind: storeKind, Subject: "no loss found", OK: true}}
	}
	return checks
}

// checkFiles says nothing of a store that is in use or elsewhere: the console's check has failed already.
func checkFiles(ctx context.Context, c *config.Config) (checks []Check) {
	if _, err := os.Stat(c.Server.DataDir); err != nil || c.NATS.URL != "" {
		return nil
	}
	unlock, err := datadir.Lock(c.Server.DataDir)
	if err != nil {
		return nil
	}
	found, err := bus.Examine(ctx, c)
	if err = errors.Join(err, datadir.HandOver(c.Server.DataDir), unlock()); err != nil {
		return []Check{{Kind: storeKind, Subject: "files", Reason: err.Error()}}
	}
	if found == nil {
		return []Check{{Kind: storeKind, Subject: "files", OK: true}}
	}
	for _, d := range found.Streams {
		text := loss.Describe(d, phrase.Language(phrase.Locale(os.Getenv)), time.Local)
		checks = append(checks, Check{Kind: storeKind, Subject: "files", Reason: text})
	}
	return checks
}
