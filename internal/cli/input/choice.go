// Package input reads what a command line names: parts of the config, samples and JSON files.
package input

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/cli/sample"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
)

// A UsageError is a mistake in the command line.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }

func namesOf[V any](named map[string]V) []string { return slices.Sorted(maps.Keys(named)) }

// choose finds what the user named in the config.
func choose[V any](what, name string, named map[string]*V) (*V, error) {
	if named[name] == nil {
		return nil, UsageError{Err: fmt.Errorf("there is no %s %q; the config has: %s",
			what, name, cmp.Or(strings.Join(namesOf(named), ", "), "none"))}
	}
	return named[name], nil
}

// A Choice holds the flags that pick a flow's shop and describe a sample. Each may be empty.
type Choice struct{ Shop, EventType, ContentType string }

// Flow finds a flow by its name, with the shop that uses it.
func (ch Choice) Flow(c *config.Config, name string) (f flow.Flow, err error) {
	f.Config = c
	if f.Flow, err = choose("flow", name, c.Flows); err != nil {
		return f, err
	}
	shops := maps.Clone(c.Shops)
	maps.DeleteFunc(shops, func(_ string, shop *config.Shop) bool { return !slices.Contains(shop.Flows, name) })
	switch slugs := namesOf(shops); {
	case len(slugs) == 0:
		return f, fmt.Errorf("no shop uses the flow %s; list it under a shop's `flows`", name)
	case ch.Shop == "" && len(slugs) == 1:
		f.Shop = shops[slugs[0]]
	case shops[ch.Shop] == nil:
		return f, UsageError{Err: fmt.Errorf("give --shop with a shop that uses %s: %s", name, strings.Join(slugs, ", "))}
	default:
		f.Shop = shops[ch.Shop]
	}
	f.Flow = c.FlowOf(f.Shop, name)
	return f, nil
}

// Sample reads a file as a webhook of the flow's source.
func (ch Choice) Sample(f flow.Flow, path string) (sample.Sample, error) {
	webhook := sample.Sample{Shop: f.Shop, Source: f.Shop.Sources[f.On.Source], Type: cmp.Or(f.On.Events...)}
	return ch.read(f.Config, webhook, path)
}

// read gives a webhook its body, and the type that --type names unless the body names another.
func (ch Choice) read(c *config.Config, webhook sample.Sample, path string) (_ sample.Sample, err error) {
	if webhook.Source.Columns != nil && config.FormatOf(path) != "" {
		webhook.Body, err = sample.ReadSheet(webhook.Source, path)
		return webhook, err
	}
	webhook.ContentType = ch.ContentType
	if webhook.Body, err = sample.Read(path, ch.ContentType, c.Server.MaxBody); err != nil || ch.EventType == "" {
		return webhook, err
	}
	webhook.Type = ch.EventType
	event, err := webhook.Event(time.Now())
	if err == nil && !strings.HasPrefix(strings.ToLower(event.Type), strings.ToLower(ch.EventType)) {
		err = UsageError{Err: fmt.Errorf("this source takes the event's type from the body, where it is %q; "+
			"name no event, or change %s", event.Type, path)}
	}
	return webhook, err
}

// Webhook reads a file as a webhook of a shop's source.
func (ch Choice) Webhook(c *config.Config, shop, source, path string) (webhook sample.Sample, err error) {
	if webhook.Shop, err = choose("shop", shop, c.Shops); err != nil {
		return webhook, err
	}
	if webhook.Source, err = choose("source", source, webhook.Shop.Sources); err != nil {
		return webhook, err
	}
	if webhook.Source.Descriptor.NoWebhook {
		return webhook, UsageError{Err: fmt.Errorf("the source %s takes no webhook; use `motlan try`, or fire a schedule or a poll with `motlan poll`", source)}
	}
	for _, f := range flow.Listening(c, webhook.Shop, source) {
		webhook.Type = cmp.Or(webhook.Type, firstEvent(f, source))
	}
	return ch.read(c, webhook, path)
}

// firstEvent is the first event that a flow names of a source, to start on or to wait for.
func firstEvent(f flow.Flow, source string) string {
	if f.On.Source == source {
		return cmp.Or(f.On.Events...)
	}
	return cmp.Or(waitOn(f, source).Events...)
}

// waitOn returns the flow's first wait for a source's record, or nil.
func waitOn(f flow.Flow, source string) *config.Wait {
	for _, step := range f.Steps {
		if step.Wait != nil && step.Wait.Source == source {
			return step.Wait
		}
	}
	return nil
}

// Names lists the config's names of one kind: "shop", "flow", "source" or "destination". If only is set, it leaves
// out what belongs to other shops.
func Names(c *config.Config, kind, only string) (names []string) {
	for slug, shop := range c.Shops {
		switch {
		case kind == "shop":
			names = append(names, slug)
		case only != "" && slug != only:
		case kind == "flow":
			names = append(names, shop.Flows...)
		case kind == "source":
			names = append(names, namesOf(shop.Sources)...)
		default:
			for _, to := range c.DestinationsOf(shop) {
				names = append(names, to.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
