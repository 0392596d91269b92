package console

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// troubles lists what is wrong in the shops that who sees, the worst first.
func (o *operations) troubles(ctx context.Context, who person, c *config.Config, n counts) ([]api.Trouble, error) {
	alerts, alertsErr := o.alerts(ctx, &Caller{who: who})
	rejected, rejectedErr := intake.KeptRejections(ctx, o.Bus)
	if err := errors.Join(alertsErr, rejectedErr); err != nil {
		return nil, err
	}
	all := []api.Trouble{}
	for _, shop := range who.shops(c) {
		shut, err := shutGates(ctx, who, c, shop, n.of(shop.ID()))
		if err != nil {
			return nil, err
		}
		all = append(all, shut...)
		for _, source := range slices.Sorted(maps.Keys(shop.Sources)) {
			if count := rejected[shop.ID()][source]; count > 0 {
				all = append(all, api.Trouble{
					Kind: api.TroubleRejected, Shop: shop.Slug, About: source, Count: count,
					Title: inWords(ctx, "trouble.rejected", "About", source),
				})
			}
		}
	}
	for _, cause := range n.causes {
		if cause.Class == pb.Class_CLASS_AUTH && who.Sees(cause.Shop) {
			all = append(all, refusedCredentials(ctx, c, cause))
		}
	}
	for _, a := range alerts.Alerts {
		all = withAlert(all, a)
	}
	slices.SortStableFunc(all, func(a, b api.Trouble) int { return cmp.Or(a.Rank()-b.Rank(), b.Count-a.Count) })
	return all, nil
}

func refusedCredentials(ctx context.Context, c *config.Config, cause index.Cause) api.Trouble {
	return api.Trouble{
		Kind: api.TroubleAuth, Shop: flow.ShopName(c, cause.Shop), About: flow.Name(c, cause.Shop, cause.Flow),
		Title: inWords(ctx, "trouble.auth"), Count: cause.Runs, Since: cause.Since.Time,
	}
}

// alertOf has, for a kind of trouble, the kind of alert that says the same.
var alertOf = map[string]string{
	api.TroubleRejected: "signatures", gate.BreakerOpen: "breaker", gate.BudgetSpent: "budget", gate.Paused: "paused",
}

// withAlert adds an alert, or only its advice if it is about a trouble that is listed.
func withAlert(all []api.Trouble, a api.Alert) []api.Trouble {
	title, advice, _ := strings.Cut(a.Message, "\n")
	i := slices.IndexFunc(all, func(t api.Trouble) bool { return t.Shop == a.Shop && t.About == a.About && alertOf[t.Kind] == a.Kind })
	if i >= 0 {
		all[i].Advice = advice
		return all
	}
	return append(all, api.Trouble{Kind: api.TroubleAlert, Shop: a.Shop, About: a.About, Title: title, Advice: advice, Since: a.Since})
}

// shutGates lists each reason for which a destination of a shop is shut. The pause of a whole shop is one.
func shutGates(ctx context.Context, who person, c *config.Config, shop *config.Shop, n counts) (troubles []api.Trouble, _ error) {
	whole, err := n.gates.Of(gatestore.WholeShop(shop.ID()))
	if err != nil {
		return nil, err
	}
	if pause, paused := whole.PauseInForce(); paused {
		troubles = append(troubles, api.Trouble{
			Kind: api.TroublePaused, Shop: shop.Slug, Title: inWords(ctx, "trouble.shop_pause"), Count: n.queued(""),
			Since: pause.Since, By: pause.By, Note: pause.Note,
		})
	}
	for _, to := range shownDestinations(c, shop) {
		g, err := n.gates.Of(to)
		if err != nil {
			return nil, err
		}
		for _, shut := range shutReasons(who, c, to, g.For(shop.ID()).Shut(n.now)) {
			if channelPaused := g.IsChannel() && g.IsPaused(); shut.Kind == gate.Paused && whole.IsPaused() && !channelPaused {
				continue
			}
			troubles = append(troubles, api.Trouble{
				Kind: shut.Kind, Shop: shop.Slug, About: to.Name, Title: inWords(ctx, "trouble."+shut.Kind, "About", to.Title()),
				Count: n.queued(to.Name), Since: shut.Since, Until: shut.Until, By: shut.By, Note: shut.Note, Channel: g.IsChannel(),
			})
		}
	}
	return troubles, nil
}

// inboxTroubles lists those of one shop and of the installation, or with no shop all of them.
func (o *operations) inboxTroubles(ctx context.Context, who person, shop string, causes []index.Cause) ([]api.Trouble, error) {
	n := counts{now: o.Bus.Now(), causes: causes}
	var errs [3]error
	n.backlogs, errs[0] = o.Index.Backlogs(ctx)
	n.gates, errs[1] = o.ReadGates(ctx)
	var all []api.Trouble
	all, errs[2] = o.troubles(ctx, who, o.Config.Get(), n)
	return slices.DeleteFunc(all, func(t api.Trouble) bool { return t.Shop != "" && !matches(shop, t.Shop) }), errors.Join(errs[:]...)
}
