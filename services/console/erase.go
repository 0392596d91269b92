package console

import (
	"context"
	"errors"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/contact"
	"github.com/motlan/motlan/internal/erase"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/backup"
	"github.com/motlan/motlan/internal/store/history"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Wiper takes erased data out of the embedded store's files.
type Wiper interface {
	// Request restarts the store and the services for that, once the calls under way have ended.
	Request() error
	Due() bool
}

func (o *operations) erase(ctx context.Context, in *eraseRequest) (none api.Erased, err error) {
	asked, c := orZero(in.Body), o.Config.Get()
	request := erase.Request{Bus: o.Bus, Ledger: o.Ledger, Config: c, All: asked.All, DryRun: asked.DryRun}
	if request.Shop, err = o.storedShop(ctx, c, in.Shop); err != nil {
		return none, err
	}
	var usable bool
	if request.Buyer, usable = contact.NewPattern(asked.Match); asked.All == (asked.Match != "") {
		return none, invalid(phrase.New("erase.match_or_all"))
	} else if !asked.All && !usable {
		return none, invalid(phrase.New("erase.too_short", "Least", contact.MinPattern))
	}
	if !o.erasing.TryLock() {
		return none, conflict(phrase.New("erase.busy"))
	}
	defer o.erasing.Unlock()
	taken, err := erase.Erase(ctx, request)
	if errors.Is(err, erase.ErrUnclassified) {
		return none, conflict(erase.ErrUnclassified)
	} else if err != nil {
		return none, err
	}
	answer := api.Erased{
		Shop: in.Shop, DryRun: asked.DryRun, Runs: taken.Runs, Unfinished: taken.Unfinished,
		Events: taken.Events, Batches: taken.Batches, Refused: taken.Refused, Messages: taken.Messages,
	}
	if answer.Unreached, err = o.unreached(ctx, c); err != nil || asked.DryRun {
		return answer, err
	}
	o.Log.Info().Str("shop", in.Shop).Str("by", in.who.Name).Bool("all", asked.All).Int("runs", taken.Runs).Msg("erased on request")
	o.remember(ctx, in.who, history.Topic{Shop: request.Shop, Kind: history.Decision}, &pb.HistoryEntry{Action: "erase", Count: uint32(taken.Runs)})
	if answer.Wiping = o.Wiper != nil; answer.Wiping {
		return answer, o.Wiper.Request()
	}
	return answer, nil
}

// storedShop returns the stored name of a shop that the config has, or once had.
func (o *operations) storedShop(ctx context.Context, c *config.Config, name string) (string, error) {
	shop, unknown := findShop(c, name)
	if unknown == nil {
		return shop.ID(), nil
	}
	id, err := o.RemovedShop(ctx, name)
	if err == nil && id == "" {
		err = unknown
	}
	return id, err
}

func (o *operations) unreached(ctx context.Context, c *config.Config) (places []string, _ error) {
	add := func(p phrase.Phrase) { places = append(places, p.In(languageOf(ctx))) }
	backups, err := backup.Scheduled(c)
	for _, file := range backups {
		add(phrase.New("erase.unreached.scheduled", "Path", file.Path))
	}
	add(phrase.New("erase.unreached.backups"))
	add(phrase.New("erase.unreached.destinations"))
	if o.Wiper == nil {
		add(phrase.New("erase.unreached.server"))
		add(phrase.New("erase.unreached.indexes"))
	}
	return places, err
}

func (o *operations) wipe(context.Context, *struct{ Caller }) (api.Wipe, error) {
	return api.Wipe{Wiping: o.Wiper != nil && o.Wiper.Due()}, nil
}
