package config

import (
	"strings"
	"time"
)

// modelTimeout allows for a model that reasons before it answers.
const modelTimeout = 2 * time.Minute

// completeDestinations fills in the defaults that depend on a destination's type.
func (l *loader) completeDestinations(destinations map[string]*Destination) {
	for _, d := range destinations {
		if d.Type == "ai" && !l.written(&d.Timeout) {
			d.Timeout.Duration = modelTimeout
		}
		if d.Rate.Count == 0 {
			d.Rate = d.chatRate()
		}
	}
}

// chatRate is what a chat service allows one sender. Teams and Zalo publish none, and get Slack's.
// A `webhook` is the user's own system, and so has no limit, like `http`.
func (d *Destination) chatRate() Rate {
	switch d.Type {
	case "lark":
		return Rate{100, time.Minute}
	case "telegram":
		if strings.HasPrefix(d.Chat, "-") || strings.HasPrefix(d.Chat, "@") { // a group or a channel
			return Rate{20, time.Minute}
		}
		return Rate{1, time.Second}
	case "slack", "teams", "zalo":
		return Rate{1, time.Second}
	}
	return Rate{}
}
