package config

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
)

// everyEvent is what `events` lists to take every event that `updates` does not name.
const everyEvent = "*"

// checkEvents checks what holds for a flow's events whichever source sends them.
func (l *loader) checkEvents(on *On) {
	for i, name := range on.Updates {
		if name == everyEvent {
			l.Refuse(&on.Updates[i], decode.Say("events.every_update"), decode.Say("events.every_update_hint"))
		}
	}
}

// checkEventsFrom checks a flow's events against the platform of one shop's source.
func (l *loader) checkEventsFrom(source *Source, f *Flow) {
	if source.Descriptor.NoWebhook {
		l.checkOwnEvents(source, f.On.Events)
		l.checkOwnEvents(source, f.On.Updates)
	}
	if source.Descriptor.EventsOptional || !l.Valid(&source.Platform, &f.On) {
		return
	}
	if len(f.On.Events) == 0 {
		example := append(slices.Clone(source.Descriptor.Events), "order.created")[0]
		l.Refuse(&f.On.Events, decode.Say("events.missing", "Platform", source.Platform),
			decode.Say("events.missing_hint", "Source", f.On.Source, "Event", example))
	}
	l.checkEventNames(source, f, f.On.Events)
	l.checkEventNames(source, f, f.On.Updates)
}

// checkEventNames refuses the names in one of a flow's lists that the source would never send.
func (l *loader) checkEventNames(source *Source, f *Flow, list []string) {
	for i, name := range list {
		if !l.Valid(&list[i]) || name == everyEvent {
			continue
		}
		switch meant := source.Descriptor.nearestEvent(name); {
		case strings.Contains(name, everyEvent):
			l.Refuse(&list[i], decode.Say("events.pattern", "Event", l.Quote(&list[i])), decode.Say("events.pattern_hint"))
		case meant != "" && (!HasEvent(list, meant) || !l.otherShopSends(f, source.Name, name)):
			l.Refuse(&list[i], decode.Say("events.near_miss", "Platform", source.Platform, "Event", l.Quote(&list[i])),
				decode.Say("events.near_miss_hint", "Event", meant))
		}
	}
}

// checkListedEvents asks for a `when` where a list of orders does not show which have had the flow's event.
// Reconciliation would take every order for one whose webhook was lost.
func (l *loader) checkListedEvents(source *Source, f *Flow) {
	if !l.Absent(&f.When) || !l.Valid(&source.Platform, &f.On.Events) {
		return
	}
	if event := source.Descriptor.History.UnlistedEvent(f.On.Events); event != "" {
		l.Problems.Add(l.Places[f.Reconcile].Position,
			decode.Say("reconcile.needs_when", "Event", decode.Quote(event)), decode.Say("reconcile.needs_when_hint"))
	}
}

// otherShopSends allows a flow that serves several platforms to list the name that each has for an event.
func (l *loader) otherShopSends(f *Flow, sourceName, name string) bool {
	return slices.ContainsFunc(InOrder(l.config.Shops), func(shop *Shop) bool {
		source := shop.Sources[sourceName]
		return source != nil && slices.Contains(shop.Flows, f.Name) && source.Descriptor.nearestEvent(name) == ""
	})
}

// expandShorthands empties a flow's `events: ["*"]` and a `cancel_when: false`, once they have been checked.
func (f *Flow) expandShorthands() {
	if slices.Contains(f.On.Events, everyEvent) {
		f.On.Events = nil
	}
	if turnsOff(f.CancelWhen) {
		f.CancelWhen = nil
	}
}

// HasEvent reports whether a list names an event, in any letter case.
func HasEvent(events []string, name string) bool {
	return slices.ContainsFunc(events, func(event string) bool { return strings.EqualFold(event, name) })
}
