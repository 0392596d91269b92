// Package move takes one shop, with its memory, from one installation to another.
//
// A backup keeps the shop's part of each stream (part.go). A restore adds that to a store which may be serving, while the
// shop is paused there (pause.go): first its events (events.go), then its runs (runs.go), then the rest (records.go).
// Last it admits the events that either ledger had yet to apply, as the classifier would.
package move

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/backup"
	"github.com/motlan/motlan/internal/store/bus"
)

// A Receipt says what a shop's backup holds.
type Receipt struct {
	backup.Receipt
	Shop   string `json:"shop"`
	Paused bool   `json:"paused"`
}

// Print writes the receipt for a person.
func (r Receipt) Print(out io.Writer) {
	fmt.Fprintf(out, "Backed up all that %s had accepted by %s: %s.\n",
		r.Shop, r.TakenAt.Local().Format(time.RFC3339), english.Plural(r.Events, "event", ""))
	if r.Paused {
		fmt.Fprintf(out, "It now stays paused here. If you do not move it after all, run `motlan resume %s --not-moved`.\n", r.Shop)
	} else {
		fmt.Fprintf(out, "It is not paused, so a restore will put its writes in doubt. To move it, run `motlan pause %s`, and back up again.\n", r.Shop)
	}
}

// Write streams a backup of one shop, and reports whether that was paused. If so, it first waits for the calls in flight,
// and marks the shop as having left.
func Write(ctx context.Context, c *config.Config, slug string, w io.Writer, log zerolog.Logger) (_ backup.Receipt, paused bool, _ error) {
	shop, err := findShop(c, slug)
	if err != nil {
		return backup.Receipt{}, false, err
	}
	b, disconnect, err := backup.Reach(c, log, bus.Connect)
	if err != nil {
		return backup.Receipt{}, false, err
	}
	defer disconnect()
	if paused, err = awaitCalls(ctx, c, shop, b); err == nil && paused {
		err = markLeft(ctx, c, shop, b)
	}
	if err != nil {
		return backup.Receipt{}, false, err
	}
	receipt, err := backup.WriteShop(ctx, b, partOf(c, shop), w)
	return receipt, paused, err
}

func findShop(c *config.Config, slug string) (*config.Shop, error) {
	if shop := c.Shops[slug]; shop != nil {
		return shop, nil
	}
	return nil, fmt.Errorf("the config has no shop %q; both installations need it in theirs", slug)
}
