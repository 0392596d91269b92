package console

import (
	"context"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/history"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/user"
)

func (o *operations) pauseShop(ctx context.Context, in *onWholeShop[api.PauseShop]) (none api.ShopStatus, _ error) {
	c, request := o.Config.Get(), orZero(in.Body)
	served := c.Shops[in.Shop]
	if in.who.Role == user.Admin && (served == nil || request.Moving == api.MovingIn) {
		// A shop that is being moved in must be paused before a reload lets its polls and schedules write. If the files
		// have given it its `renamed_from` since it was first served, that reload makes it another shop.
		onDisk, err := o.Candidate(ctx)
		if err == nil && onDisk.Shops[in.Shop] != nil && (served == nil || served.ID() != onDisk.Shops[in.Shop].ID()) {
			if status, err := o.pauseShopOf(ctx, onDisk.Config, in); err != nil || served == nil {
				return status, err
			}
		}
	}
	return o.pauseShopOf(ctx, c, in)
}

// pauseShopOf pauses the shop as c has it. c need not be in force.
func (o *operations) pauseShopOf(ctx context.Context, c *config.Config, in *onWholeShop[api.PauseShop]) (none api.ShopStatus, _ error) {
	inForce, request := o.Config.Get(), orZero(in.Body)
	shop, err := findShop(c, in.Shop)
	if err != nil {
		return none, err
	} else if request.Moving != "" && in.who.Role != user.Admin {
		return none, needsRole(user.Admin)
	}
	note := maskedNote(c, request.Remark)
	pause := func() error { return o.Gates.PauseShop(ctx, c, shop, in.who.Name, note) }
	if err := pause(); err != nil {
		return none, err
	}
	if mark := moveMark(request.Moving, inForce.ShopByID(shop.ID()) != nil); mark != nil {
		if err := o.Ledger.MarkMove(ctx, shop.ID(), mark); err != nil {
			return none, err
		}
		if err := pause(); err != nil { // someone may have resumed the shop before every process had read the mark
			return none, err
		}
	}
	return o.changedShop(ctx, in.who, c, shop, &pb.HistoryEntry{Action: "pause_shop", Note: note})
}

// moveMark returns the mark that a pause puts on a shop, or nil. A shop that is paused before it is served counts as
// moving in: a wrong guess costs one `resume --not-moved`, and a missing mark may write orders twice.
func moveMark(moving string, served bool) func(*pb.Moves, string) bool {
	switch {
	case moving == api.MovingOut:
		return run.MarkMovingOut
	case moving == api.MovingIn, !served:
		return run.MarkMovingIn
	}
	return nil
}

func (o *operations) resumeShop(ctx context.Context, in *onWholeShop[api.ResumeShop]) (none api.ShopStatus, _ error) {
	c, request := o.Config.Get(), orZero(in.Body)
	shop, err := findShop(c, in.Shop)
	switch {
	case err != nil:
		return none, err
	case request.NotMoved && in.who.Role != user.Admin:
		return none, needsRole(user.Admin)
	case request.NotMoved:
		if err := o.Ledger.MarkMove(ctx, shop.ID(), run.CancelMove); err != nil {
			return none, err
		}
	}
	if err := o.Ledger.CheckNotMoving(ctx, shop.ID()); err != nil {
		return none, err
	}
	if err := o.Gates.ResumeShop(ctx, c, shop); err != nil {
		return none, err
	}
	return o.changedShop(ctx, in.who, c, shop, &pb.HistoryEntry{Action: "resume_shop", Note: maskedNote(c, request.Remark)})
}

// changedShop notes a change to a shop's pause, and returns its status.
func (o *operations) changedShop(
	ctx context.Context, who person, c *config.Config, shop *config.Shop, change *pb.HistoryEntry,
) (none api.ShopStatus, _ error) {
	o.Log.Info().Str("shop", shop.Slug).Str("action", change.Action).Str("by", who.Name).Msg("a shop's pause changed")
	o.remember(ctx, who, history.Topic{Shop: shop.ID(), Kind: history.Pause}, change)
	status, err := o.statusOf(ctx, who, c, shop.Slug)
	if err != nil {
		return none, err
	}
	return status.Shops[0], nil
}

func (o *operations) pause(ctx context.Context, in *onShop[api.Remark]) (api.DestinationStatus, error) {
	return o.changeGate(ctx, in, "pause", "paused", func(to *config.Destination) error {
		return o.Gates.Pause(ctx, to, in.who.Name, maskedNote(o.Config.Get(), orZero(in.Body)))
	})
}

func (o *operations) resume(ctx context.Context, in *onShop[api.Remark]) (api.DestinationStatus, error) {
	return o.changeGate(ctx, in, "resume", "resumed", func(to *config.Destination) error {
		if shop := o.Config.Get().Shops[in.Shop]; shop != nil {
			if err := o.Ledger.CheckNotMoving(ctx, shop.ID()); err != nil {
				return err
			}
		}
		return o.Gates.Resume(ctx, to)
	})
}

func (o *operations) changeGate(
	ctx context.Context, in *onShop[api.Remark], action, verb string, change func(*config.Destination) error,
) (none api.DestinationStatus, _ error) {
	c := o.Config.Get()
	shop, err := findShop(c, in.Shop)
	if err != nil {
		return none, err
	}
	shown := shownDestinations(c, shop)
	to := c.Destination(shop, in.Name)
	if !slices.Contains(shown, to) {
		var names []string
		for _, known := range shown {
			names = append(names, known.Name)
		}
		return none, noSuch("destination", in.Name, names)
	}
	if !in.who.controls(c, to) {
		return none, forbidden(phrase.New("refusal.shared_channel", "Name", in.Name))
	}
	if err := change(to); err != nil {
		return none, err
	}
	o.Log.Info().Str("shop", shop.Slug).Str("destination", in.Name).Str("by", in.who.Name).Msg(verb)
	topic := history.Topic{Shop: shop.ID(), Kind: history.Pause}
	if isChannel(c, to) {
		topic.Shop = history.Installation
	}
	o.remember(ctx, in.who, topic, &pb.HistoryEntry{Action: action, About: to.Name, Note: maskedNote(c, orZero(in.Body))})
	o.catchUp(ctx)
	all, err := o.counts(ctx)
	if err != nil {
		return none, err
	}
	return destinationStatus(in.who, c, to, all.of(shop.ID()))
}

// maskedNote masks a note that is about no one record.
func maskedNote(c *config.Config, r api.Remark) string { return flow.Masker(c, nil).Text(r.Note) }
