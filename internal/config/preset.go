package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// A Preset is what a platform knows of its orders' lives. It completes a flow that takes them by their id.
// Its expressions must not fail on a record that lacks their fields.
type Preset struct {
	// Events are those whose record is a whole order. Updates are the ones that may follow the order's creation,
	// and Edits the ones that any change brings.
	Events, Updates, Edits []string
	// CancelEvent is sent for a cancellation alone, if the platform has such an event.
	CancelEvent string
	// IDs are the paths of the values that name an order.
	IDs []string

	Version, CancelWhen *expr.Expr
	// CancelWord is set where every flow must pick its orders by the field that CancelWhen reads. A flow's `when` is
	// then about a cancellation only if it holds this word.
	CancelWord string
	// Watch gives the items, the total and the address, where a record has them.
	Watch *expr.Expr
}

// OwnUpdates lists the updates that the flow itself names.
func (on On) OwnUpdates() []string {
	return slices.DeleteFunc(slices.Clone(on.Updates), func(event string) bool { return HasEvent(on.PresetUpdates, event) })
}

// FlowOf finds a flow by its name, as the preset of the shop's source completes it, or returns nil.
func (c *Config) FlowOf(shop *Shop, name string) *Flow {
	if completed := shop.completed[c.Flows[name]]; completed != nil {
		return completed
	}
	return c.Flows[name]
}

// applyPresets gives each shop the flows that its sources' presets complete. Shops on one platform share a copy.
func (l *loader) applyPresets() {
	type use struct {
		flow     *Flow
		platform *Platform
	}
	copies := map[use]*Flow{}
	for _, shop := range l.config.Shops {
		shop.completed = map[*Flow]*Flow{}
		for _, f := range l.config.FlowsOf(shop) {
			u := use{f, shop.Sources[f.On.Source].Descriptor}
			if copies[u] == nil {
				copies[u] = l.withPreset(f, u.platform)
			}
			shop.completed[f] = copies[u]
		}
	}
}

// withPreset returns a copy of f, with the same Steps, or f itself if the platform has nothing to add.
func (l *loader) withPreset(f *Flow, platform *Platform) *Flow {
	p, completed := platform.Preset, *f
	if p == nil || !p.namesOrder(f.Key) || len(f.On.Events) > 0 && !platform.bringsOrders(f.On.Events) {
		return f
	}
	l.Places[&completed] = l.Places[f]
	if f.Version == nil {
		completed.Version = p.Version
	}
	if len(f.On.Events) == 0 { // it starts on every event, of which only some bring an order
		return &completed
	}
	completed.On.PresetUpdates = l.presetUpdates(f, platform)
	completed.On.Updates = slices.Concat(f.On.Updates, completed.On.PresetUpdates)
	if !l.Written(&f.CancelWhen) && !HasEvent(f.On.Events, p.CancelEvent) {
		if field := l.cancellationRead(f, p); field == "" {
			completed.CancelWhen = p.CancelWhen
		} else if slices.ContainsFunc(f.Steps, func(s *Step) bool { return s.Undo != nil && s.Undo.Call != nil }) {
			l.Warn(f, decode.Say("cancel.not_supplied", "Flow", decode.Quote(f.Name), "Field", field),
				decode.Say("cancel.not_supplied_hint", "Preset", p.CancelWhen.String()))
		}
	}
	completed.OnlyNamesOrder = !HasEvent(f.On.Events, p.CancelEvent) && l.onlyNamesOrder(f, p)
	if f.Watch == nil && (completed.OnlyNamesOrder || slices.ContainsFunc(f.Steps, func(s *Step) bool { return s.SendsRecord })) {
		completed.PresetWatch = p.Watch
	}
	return &completed
}

// onlyNamesOrder reports whether a flow sends nothing of an order but its id. The destination then has the contents from
// elsewhere, as they were at the write, and no request would show an edit. A message is no such write.
func (l *loader) onlyNamesOrder(f *Flow, p *Preset) (named bool) {
	for _, step := range f.Steps {
		request := step.overRecord()
		request.When = nil
		for _, read := range l.ownReads(request) {
			path := recordPath(read.Read)
			if step.Text != nil || step.HTML != nil || read.From == "$steps" || path != "" && !slices.Contains(p.IDs, path) {
				return false
			}
			named = named || path != "" || read.From == "$key"
		}
	}
	return named
}

// presetUpdates lists the updates that a platform adds to a flow's own.
func (l *loader) presetUpdates(f *Flow, platform *Platform) []string {
	p, turnedOff := platform.Preset, l.Written(&f.On.Updates) && len(f.On.Updates) == 0
	if p == nil || turnedOff || !p.namesOrder(f.Key) || !platform.bringsOrders(f.On.Events) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Updates), func(event string) bool {
		return HasEvent(f.On.Events, event) || HasEvent(f.On.Updates, event)
	})
}

// bringsOrders reports whether events bring orders and nothing else. Those of another platform never come.
func (p *Platform) bringsOrders(events []string) bool {
	ofOrder := func(event string) bool { return p.Preset != nil && HasEvent(p.Preset.Events, event) }
	return slices.ContainsFunc(events, ofOrder) && !slices.ContainsFunc(events, func(event string) bool {
		return event == everyEvent || HasEvent(p.Events, event) && !ofOrder(event)
	})
}

// namesOrder reports whether a key holds the order's id, and nothing that differs between the order's events.
func (p *Preset) namesOrder(key *expr.Expr) bool {
	reads := slices.DeleteFunc(key.Reads(), func(read expr.Read) bool { return read.From == "$shop" || read.From == "$vars" })
	return slices.ContainsFunc(reads, func(read expr.Read) bool { return read.Intact }) &&
		!slices.ContainsFunc(reads, func(read expr.Read) bool { return !slices.Contains(p.IDs, recordPath(read)) })
}

// cancellationRead returns the field of the preset's `cancel_when` that a flow reads, or "". Such a flow has its own
// use for a cancelled order. What a correction reads does not count, since an `undo` needs the cancellation.
func (l *loader) cancellationRead(f *Flow, p *Preset) string {
	reads := l.readsUnder(&Flow{Watch: f.Watch, Rules: f.Rules})
	if f.When != nil && strings.Contains(f.When.String(), p.CancelWord) {
		reads = append(reads, l.readsUnder(f.When)...)
	}
	for _, step := range f.Steps {
		overRecord := step.overRecord()
		overRecord.Rules, overRecord.Wait = nil, nil
		if w := step.Wait; w != nil {
			overRecord.Wait = &Wait{At: w.At, Until: w.Until}
		}
		reads = append(reads, l.ownReads(overRecord)...)
	}
	for _, own := range p.CancelWhen.Reads() {
		if slices.ContainsFunc(reads, func(read fieldRead) bool { return recordPath(read.Read) == recordPath(own) }) {
			return recordPath(own)
		}
	}
	return ""
}

// turnsOff reports whether a `cancel_when` is `false`.
func turnsOff(cancelWhen *expr.Expr) bool {
	return cancelWhen != nil && cancelWhen.Canonical() == "false"
}

// checkCancellation refuses a `cancel_when` that none of the flow's events could bring a cancellation to.
func (l *loader) checkCancellation(source *Source, f *Flow) {
	if f.CancelWhen == nil || f.Key == nil || !l.Valid(&f.CancelWhen, &f.Key, &f.On, &f.On.Updates, &source.Platform) ||
		turnsOff(f.CancelWhen) || len(f.On.Events) == 0 || slices.Contains(f.On.Events, everyEvent) {
		return
	}
	platform := source.Descriptor
	updates := slices.Concat(f.On.Updates, l.presetUpdates(f, platform))
	reached := len(updates) > 0 || slices.ContainsFunc(f.On.Events, platform.mayBringCancellation)
	if reads := f.CancelWhen.Reads(); len(reads) > 0 && !slices.ContainsFunc(reads, func(r expr.Read) bool { return r.String() != "$event.type" }) {
		reached = slices.ContainsFunc(slices.Concat(f.On.Events, updates), func(event string) bool {
			// An event's name may come in another letter case than the flow lists it in.
			holds, err := f.CancelWhen.Holds(nil, expr.Scope{Event: map[string]any{"type": event}})
			return holds || err != nil || strings.Contains(strings.ToLower(f.CancelWhen.String()), `"`+strings.ToLower(event)+`"`)
		})
	}
	example := "order.cancelled"
	if source.Platform == Notices && readsState(f.CancelWhen) {
		example, reached = ResolvedEvent, HasEvent(slices.Concat(f.On.Events, updates), ResolvedEvent)
	}
	if !reached {
		if p := platform.Preset; p != nil {
			example = cmp.Or(p.CancelEvent, p.Edits[0])
		}
		l.Refuse(&f.CancelWhen, decode.Say("cancel.unreachable"), decode.Say("cancel.unreachable_hint", "Event", example))
	}
}

func readsState(e *expr.Expr) bool {
	return slices.ContainsFunc(e.Reads(), func(read expr.Read) bool { return recordPath(read) == ".state" })
}

// mayBringCancellation is false for an event that marks one other moment in an order's life, such as its creation.
func (p *Platform) mayBringCancellation(event string) bool {
	if preset := p.Preset; preset != nil && HasEvent(preset.Events, event) {
		return HasEvent(preset.Edits, event) || strings.EqualFold(event, preset.CancelEvent)
	}
	return !p.IsCreateEvent(event)
}
