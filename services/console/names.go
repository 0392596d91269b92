package console

import (
	"maps"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// People use the present name of a shop, flow or step. The stores hold its id, which is the name that it had first.

func shopID(c *config.Config, name string) string {
	if shop := c.Shops[name]; shop != nil {
		return shop.ID()
	}
	return name
}

func flowID(c *config.Config, name string) string {
	if f := c.Flows[name]; f != nil {
		return f.ID()
	}
	return name
}

func findShop(c *config.Config, name string) (*config.Shop, error) {
	if shop := c.Shops[name]; shop != nil {
		return shop, nil
	}
	return nil, noSuch("shop", name, slices.Collect(maps.Keys(c.Shops)))
}

func findFlow(c *config.Config, shopName, name string) (flow.Flow, error) {
	shop, err := findShop(c, shopName)
	if err != nil {
		return flow.Flow{}, err
	}
	if !slices.Contains(shop.Flows, name) {
		err = noSuch("flow", name, shop.Flows)
	}
	return flow.Flow{Flow: c.FlowOf(shop, name), Shop: shop, Config: c}, err
}

// isChannel reports whether all shops share a destination.
func isChannel(c *config.Config, to *config.Destination) bool { return c.Channels[to.Name] == to }

// An enum is one of the stored enums, which people know by name.
type enum interface {
	~int32
	Name() string
}

// enumValues lists the values of an enum in order.
func enumValues[E enum](values map[int32]string) []E {
	all := make([]E, len(values)-1)
	for i := range all {
		all[i] = E(i + 1)
	}
	return all
}

// runStates leaves out that of a held record, which is no run.
var runStates = slices.DeleteFunc(enumValues[pb.State](pb.State_name), func(s pb.State) bool { return s == run.Held })

// parseEnum reads a state or a class; no text gives zero. A refusal also lists the names in others.
func parseEnum[E enum](field, text string, values []E, others ...string) (E, error) {
	if text == "" {
		return 0, nil
	}
	var names []string
	for _, value := range values {
		if strings.EqualFold(value.Name(), text) {
			return value, nil
		}
		names = append(names, value.Name())
	}
	return 0, invalid(phrase.New("refusal.no_value", "Field", field, "Known", strings.Join(append(names, others...), ", ")))
}

// parseClass reads a class of the inbox: that of a dead run, or else what a run needs.
func parseClass(text string) (_ pb.Class, needs string, _ error) {
	if needs = strings.ToLower(text); needs == run.NeedsApproval || needs == run.NeedsChanged {
		return 0, needs, nil
	}
	class, err := parseEnum("class", text, enumValues[pb.Class](pb.Class_name), run.NeedsApproval, run.NeedsChanged)
	return class, "", err
}
