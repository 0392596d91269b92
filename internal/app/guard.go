package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/rename"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/services/console"
)

// acceptConfig passes c through the guard against renames, and remembers its names.
func (p *process) acceptConfig(ctx context.Context, c *config.Config, force bool) error {
	if fits := p.bus.Limits(c.Server.MaxBody).Record; fits < int(c.Server.MaxBody) {
		p.Log.Warn().Int("bytes", fits).Msg("the NATS server's max_payload is too small for max_body, " +
			"so larger requests are refused; set it to 16MB, or five times max_body if that is more")
	}
	meta, err := p.bus.Store(ctx, bus.Meta)
	if err != nil {
		return err
	}
	for {
		err := bus.RetryTransient(ctx, p.Log, func() error { return p.checkAndStoreNames(ctx, meta, c, force) })
		if !errors.Is(err, kv.ErrConflict) {
			return err
		}
	}
}

// candidate reads the config on disk, and passes it through the guard without remembering anything.
func (p *process) candidate(ctx context.Context) (none console.Candidate, _ error) {
	c, err := p.load()
	if err != nil {
		return none, err
	}
	meta, err := p.bus.Store(ctx, bus.Meta)
	if err != nil {
		return none, err
	}
	before, _, err := readNames(ctx, meta)
	if err != nil {
		return none, err
	}
	after, refusal := rename.Check(c, before)
	after.DateTriggers(before, p.bus.Now())
	rename.AddHistory(c, after)
	return console.Candidate{Config: c, Refusal: errors.Join(rename.CheckReturns(c, before), refusal, p.checkRemovals(ctx, c))}, nil
}

// removedShop returns the stored name of the removed shop that last had a name, or "".
func (p *process) removedShop(ctx context.Context, name string) (string, error) {
	meta, err := p.bus.Store(ctx, bus.Meta)
	if err != nil {
		return "", err
	}
	names, _, err := readNames(ctx, meta)
	for id, shop := range names.Shops {
		if shop.Removed && shop.Name == name {
			return id, nil
		}
	}
	return "", err
}

func readNames(ctx context.Context, meta kv.Store) (names rename.Names, stored kv.Entry, err error) {
	if stored, err = meta.Get(ctx, rename.Key); err == nil {
		err = json.Unmarshal(stored.Value, &names)
	}
	if err != nil && !errors.Is(err, kv.ErrNotFound) {
		return names, stored, fmt.Errorf("cannot read the names of the last config: %w", err)
	}
	return names, stored, nil
}

func (p *process) checkAndStoreNames(ctx context.Context, meta kv.Store, c *config.Config, force bool) error {
	before, stored, err := readNames(ctx, meta)
	if err != nil {
		return err
	}
	if err := rename.CheckReturns(c, before); err != nil {
		return err
	}
	after, err := rename.Check(c, before)
	if err != nil && !force {
		return err
	}
	after.DateTriggers(before, p.bus.Now())
	if before.Format > 0 && before.Destinations == nil {
		if err := p.guessRenames(ctx, c, after); err != nil {
			return err
		}
	}
	if err := p.keepPauses(ctx, c, after); err != nil {
		return err
	}
	data, err := json.Marshal(after)
	if err == nil && string(data) != string(stored.Value) {
		_, err = meta.Swap(ctx, rename.Key, data, stored.Revision)
	}
	if err != nil {
		return err
	}
	rename.AddHistory(c, after)
	if err := datadir.KeepNames(c.Server.DataDir, data); err != nil {
		p.Log.Warn().Err(err).Msg("cannot keep a copy of the names, so `motlan check` cannot say what a reload would refuse")
	}
	return nil
}
