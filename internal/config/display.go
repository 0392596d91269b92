package config

import (
	"cmp"
	"strings"
)

// Title is what people call the flow: its `name`, or else its key under `flows`.
func (f *Flow) Title() string { return title(f.DisplayName, f.Name) }

// Title is what people call the destination: its `name`, or else its key.
func (d *Destination) Title() string { return title(d.DisplayName, d.Name) }

// title keeps a name to one line, since it goes in the subjects of notices.
func title(name, key string) string { return cmp.Or(strings.Join(strings.Fields(name), " "), key) }

// FlowTitle is the Title of the flow with this key, or the key if there is no such flow.
func (c *Config) FlowTitle(key string) string {
	if f := c.Flows[key]; f != nil {
		return f.Title()
	}
	return key
}

// DestinationTitle is the Title of a shop's destination or of a channel, or the key if there is neither.
// Both the shop and the destination are given by their keys.
func (c *Config) DestinationTitle(shop, key string) string {
	to := c.Channels[key]
	if s := c.Shops[shop]; s != nil {
		to = c.Destination(s, key)
	}
	if to == nil {
		return key
	}
	return to.Title()
}
