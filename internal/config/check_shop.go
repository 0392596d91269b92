package config

import (
	"fmt"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config/decode"
)

func (l *loader) checkShop(s *Shop) {
	for _, source := range s.Sources {
		l.checkSource(s, source)
	}
	for name, destination := range s.Destinations {
		l.checkDestination(destination)
		if channel := l.config.Channels[name]; channel != nil {
			l.Refuse(destination, fmt.Sprintf("%s is also a channel, at %s", decode.Quote(name), l.Places[channel].Position),
				"give one of the two another name")
		}
	}
	l.checkNotifyList(s, s.Notify)
	if l.Written(&s.Mail) {
		l.checkAble(s, &s.Mail, func(d *DriverSpec) bool { return d.AddressesPeople })
	}
	if _, isMapping := s.Vars.Value.(map[string]any); !isMapping {
		l.Refuse(&s.Vars, "`vars` must be a mapping", "write vars: {warehouse: HN01}")
	}
	l.checkVarNumbers(l.Places[&s.Vars].Value)
	l.checkHours(s)
	for i, name := range s.Flows {
		switch field, flow := &s.Flows[i], l.config.Flows[name]; {
		case !l.Valid(field):
		case slices.Index(s.Flows, name) < i:
			l.Refuse(field, "the flow "+l.Quote(field)+" is listed twice", "keep one of the two")
		case flow != nil:
			l.checkFlowIn(s, flow)
		case !l.Partial && l.Valid(&l.config.Flows):
			l.addUnknown(nil, field, "flow", sortedKeys(l.config.Flows))
		}
	}
}

func (l *loader) checkHours(s *Shop) {
	if !l.Written(&s.Hours) {
		return
	}
	var lines [7]int
	for _, e := range l.Places[&s.Hours].Value.Entries {
		var days Weekdays
		if days.UnmarshalText([]byte(e.Key)) != nil {
			continue
		}
		for weekday, open := range days {
			if open && lines[weekday] > 0 {
				l.Problems.Add(e.Position, fmt.Sprintf("%s already has hours on line %d", time.Weekday(weekday), lines[weekday]),
					"name each day once; for a break, write '08:00-12:00,13:30-17:30'")
				break
			}
			if open {
				lines[weekday] = e.Line
			}
		}
	}
}
