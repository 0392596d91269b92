package config

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
)

// unknownName is a reference to something that is not defined. A flow's is reported once, however many shops lack it.
type unknownName struct {
	noun  string
	known []string
	shops []string
}

// checkFlowIn checks a flow against the sources and destinations of one shop that uses it.
func (l *loader) checkFlowIn(shop *Shop, f *Flow) {
	source := shop.Sources[f.On.Source]
	if source == nil && l.Valid(&shop.Sources) {
		l.addUnknown(shop, &f.On.Source, "source", sortedKeys(shop.Sources))
	}
	if source != nil {
		l.checkEventsFrom(source, f)
		l.checkKeyFrom(source, f)
		l.checkCancellation(source, f)
	}
	l.checkWaitsIn(shop, f)
	for step := range f.Calls() {
		if to := l.destination(shop, &step.To); to != nil && l.Valid(&f.Steps) {
			l.checkStepTo(step, to)
		}
	}
	r := f.Reconcile
	if r == nil {
		return
	}
	for _, listing := range []*Listing{r.Source, r.Target} {
		if listing != nil {
			l.checkAble(shop, &listing.To, func(d *DriverSpec) bool { return d.ServesLists })
		}
	}
	if source != nil {
		l.checkListedEvents(source, f)
	}
	if source != nil && l.Absent(&r.Source) && l.Absent(&source.API) && l.Valid(&source.Platform) {
		withAPI, _ := l.config.catalog.KindsOf(reflect.TypeFor[Source](), "api")
		names := strings.Join(withAPI[:len(withAPI)-1], ", ") + " or " + withAPI[len(withAPI)-1]
		l.Problems.Add(l.Places[r].Position,
			fmt.Sprintf("`reconcile` cannot list the orders of the shop %s", decode.Quote(shop.Slug)),
			"add `source` here or, on "+names+", give the shop's source an `api`")
	}
}

func (l *loader) checkStepTo(s *Step, to *Destination) {
	if l.Written(&s.Do) && s.Operation == nil { // what is wrong with its `do` has been reported
		return
	}
	l.checkKeys(s, to.Driver.Spec().Type, "a step to a destination of type "+to.Type)
	s.findParts(to.Driver.Spec())
	l.checkContentType(s, to)
	l.checkWriteKeys(s, to)
	l.checkSQL(&s.SQL, to, s.Reads(to))
	if _, isList := s.Example.Value.([]any); s.SQL != nil && s.Example.Value != nil && !isList {
		l.Refuse(&s.Example, decode.Say("sql.check.example"), decode.Say("sql.check.example_hint"))
	}
	if to.Driver.Spec().AddressesPeople {
		if l.Absent(&s.Text) && l.Absent(&s.HTML) {
			l.Refuse(&s.Text, "an email needs `text` or `html`", "")
		}
		if s.Recipients == nil && len(to.Recipients) == 0 && l.Valid(&to.Recipients) {
			l.Refuse(&s.Recipients, "this email has no `recipients`", "give them here, or in its destination")
		}
	}
	if s.Reads(to) || !l.Valid(&s.Method, &s.ReadOnly) {
		return
	}
	if len(s.Rules) > 0 {
		l.Refuse(&s.Rules, "a step that writes cannot have `rules`",
			"check the record in the flow's `rules`, and the reply in `success`; if this step changes nothing, add `read_only: true`")
	}
}

// destination follows a name to one of the shop's destinations or to a channel, whose type is known, or to nil.
func (l *loader) destination(shop *Shop, name *string) *Destination {
	c := l.config
	to := c.Channels[*name]
	if shop != nil {
		to = c.Destination(shop, *name)
	}
	switch {
	case !l.Valid(name, &c.Channels):
	case to != nil && to.Driver != nil:
		return to
	case to != nil:
	case shop == nil:
		l.addUnknown(nil, name, "channel", sortedKeys(c.Channels))
	case l.Valid(&shop.Destinations):
		l.addUnknown(shop, name, "destination or channel", append(sortedKeys(shop.Destinations), sortedKeys(c.Channels)...))
	}
	return nil
}

// checkAble is destination, for a name that must lead to a driver with some ability.
func (l *loader) checkAble(shop *Shop, name *string, able func(*DriverSpec) bool) *Destination {
	to := l.destination(shop, name)
	if to != nil && !able(to.Driver.Spec()) {
		l.Refuse(name, fmt.Sprintf("`%s` cannot use %s, whose type is %s", l.Places[name].Key, l.Quote(name), to.Type),
			"name a destination of type "+strings.Join(l.config.catalog.driverTypes(able), ", "))
		return nil
	}
	return to
}

func (l *loader) addUnknown(shop *Shop, name *string, noun string, known []string) {
	near := decode.Nearest(*name, known)
	if !l.Valid(name) || near != "" && !slugs.pattern.MatchString(near) { // then that name is the one to correct
		return
	}
	at := l.Places[name].Entry
	if l.unknown[at] == nil {
		l.unknown[at] = &unknownName{noun: noun, known: known}
	}
	if shop != nil {
		l.unknown[at].shops = append(l.unknown[at].shops, shop.Slug)
	}
}

func (l *loader) reportUnknown() {
	for at, d := range l.unknown {
		message := fmt.Sprintf("there is no %s %s", d.noun, at.Value.Quote())
		if len(d.shops) > 0 {
			message += " for " + strings.Join(d.shops, ", ")
		}
		l.Problems.Add(at.Position, message, decode.Suggest(at.Value.Text, d.known))
	}
}
