package input

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/cli/sample"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/dryrun"
)

// Samples reads arguments of the form [NAME=]FILE, where NAME is an event of the flow's source, a source that one of
// its steps waits for, or SOURCE:EVENT. --type names the first one's event.
// A file with no NAME starts a run or, if an earlier one has asked for its run, is an update.
func (ch Choice) Samples(f flow.Flow, args []string) (samples []dryrun.Sample, _ error) {
	asked := map[run.Key]bool{}
	for _, arg := range args {
		webhook, named, err := ch.named(f, arg)
		if err != nil {
			return nil, err
		}
		event, err := webhook.Event(time.Now())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", arg, err)
		}
		entries := dryrun.Classify(f, event).Entries
		if !named && slices.ContainsFunc(entries, func(a run.Arrival) bool { return asked[a.Key] }) {
			webhook.Type = sample.UpdateEvent(f)
			event, _ = webhook.Event(time.Now()) // its body has been verified
		}
		for _, a := range entries {
			asked[a.Key] = asked[a.Key] || a.Opens() && !a.Update
		}
		samples, ch.EventType = append(samples, dryrun.Sample{Name: arg, Event: event}), ""
	}
	return samples, nil
}

// named reads one argument of Samples, and reports whether the user has said what it is.
func (ch Choice) named(f flow.Flow, arg string) (_ sample.Sample, named bool, err error) {
	webhook := sample.Sample{Shop: f.Shop, Source: f.Source(), Type: cmp.Or(f.On.Events...)}
	name, path, hasName := strings.Cut(arg, "=")
	if _, err := os.Stat(arg); err == nil || !hasName || path == "" { // a file's own name may hold a =
		name, path = "", arg
	}
	source, event, _ := strings.Cut(name, ":")
	switch wait := waitOn(f, source); {
	case name == "":
	case wait != nil:
		webhook.Source, webhook.Type, ch.EventType = f.Shop.Sources[source], cmp.Or(wait.Events...), event
	case source == f.On.Source:
		ch.EventType = event
	case f.Shop.Sources[source] != nil:
		return webhook, true, UsageError{Err: fmt.Errorf("%s neither listens to the source %s nor waits for it", f.Name, source)}
	default:
		ch.EventType = name
	}
	webhook, err = ch.read(f.Config, webhook, path)
	return webhook, name != "" || ch.EventType != "", err
}
