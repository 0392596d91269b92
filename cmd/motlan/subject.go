package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/motlan/motlan/internal/cli/sample"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
)

func namesOf[V any](named map[string]V) []string { return slices.Sorted(maps.Keys(named)) }

// choose finds what the user named in the config.
func choose[V any](what, name string, named map[string]*V) (*V, error) {
	if named[name] == nil {
		return nil, usageError{fmt.Errorf("there is no %s %q; the config has: %s",
			what, name, cmp.Or(strings.Join(namesOf(named), ", "), "none"))}
	}
	return named[name], nil
}

// A subject is the flags by which try and drill pick a flow's shop and a sample's event type.
type subject struct{ shop, eventType, contentType string }

func (s *subject) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.shop, "shop", "", "the shop, where several use the flow")
	cmd.Flags().StringVar(&s.eventType, "type", "", "the `event` type, in place of the flow's first")
	s.addContentType(cmd)
}

func (s *subject) addContentType(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.contentType, "content-type", "", "the Content-Type `header` of a sample that is a form")
}

func (s subject) flow(c *config.Config, name string) (f flow.Flow, err error) {
	f.Config = c
	if f.Flow, err = choose("flow", name, c.Flows); err != nil {
		return f, err
	}
	users := maps.Clone(c.Shops)
	maps.DeleteFunc(users, func(_ string, shop *config.Shop) bool { return !slices.Contains(shop.Flows, name) })
	switch slugs := namesOf(users); {
	case len(slugs) == 0:
		return f, fmt.Errorf("no shop uses the flow %s; list it under a shop's `flows`", name)
	case s.shop == "" && len(slugs) == 1:
		f.Shop = users[slugs[0]]
	case users[s.shop] == nil:
		return f, usageError{fmt.Errorf("give --shop with a shop that uses %s: %s", name, strings.Join(slugs, ", "))}
	default:
		f.Shop = users[s.shop]
	}
	return f, nil
}

func (s subject) sample(f flow.Flow, path string) (sample.Sample, error) {
	webhook := sample.Sample{Shop: f.Shop, Source: f.Shop.Sources[f.On.Source], Type: cmp.Or(f.On.Events...)}
	return s.read(f.Config, webhook, path)
}

// read gives a webhook its body, and the type that --type names unless the body names another.
func (s subject) read(c *config.Config, webhook sample.Sample, path string) (_ sample.Sample, err error) {
	webhook.ContentType = s.contentType
	if webhook.Body, err = sample.Read(path, s.contentType, c.Server.MaxBody); err != nil || s.eventType == "" {
		return webhook, err
	}
	webhook.Type = s.eventType
	event, err := webhook.Event(time.Now())
	if err == nil && !strings.HasPrefix(strings.ToLower(event.Type), strings.ToLower(s.eventType)) {
		err = usageError{fmt.Errorf("this source takes the event's type from the body, where it is %q; "+
			"leave --type out, or change %s", event.Type, path)}
	}
	return webhook, err
}

func (s subject) webhook(c *config.Config, shop, source, path string) (webhook sample.Sample, err error) {
	if webhook.Shop, err = choose("shop", shop, c.Shops); err != nil {
		return webhook, err
	}
	if webhook.Source, err = choose("source", source, webhook.Shop.Sources); err != nil {
		return webhook, err
	}
	for _, f := range flow.Listening(c, webhook.Shop, source) {
		webhook.Type = cmp.Or(webhook.Type, cmp.Or(f.On.Events...))
	}
	return s.read(c, webhook, path)
}
