// Package calendar works out a shop's business hours and local days.
package calendar

import (
	"cmp"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
)

const (
	day = 24 * time.Hour
	// longestPeriod keeps a zero `from` from overflowing the sum.
	longestPeriod = 100 * 365 * day
)

// BusinessTime is the real time for which the shop is open between two instants.
// Hours that run past midnight belong to the day on which they begin, holidays included.
func BusinessTime(s *config.Shop, from, to time.Time) time.Duration {
	counted := latest(from, to.Add(-longestPeriod)) // time before this is not counted again
	year, month, first := counted.In(s.Timezone.Location).Date()
	var total time.Duration
	for date := time.Date(year, month, first-1, 0, 0, 0, 0, time.UTC); instant(s, date, 0).Before(to); date = date.Add(day) {
		for _, span := range hoursOn(s, date) {
			if span.To <= span.From {
				span.To += config.EndOfDay
			}
			opens, closes := latest(instant(s, date, span.From), counted), instant(s, date, span.To)
			if closes.After(to) {
				closes = to
			}
			if closes.After(opens) {
				total, counted = total+closes.Sub(opens), closes
			}
		}
	}
	return total
}

// hoursOn gives the spans that begin on a date, the earliest first.
func hoursOn(s *config.Shop, date time.Time) config.OpenHours {
	if slices.ContainsFunc(s.Holidays, func(d config.Dates) bool { return !date.Before(d.First) && !date.After(d.Last) }) {
		return nil
	}
	if len(s.Hours) == 0 {
		return config.OpenHours{{From: 0, To: config.EndOfDay}}
	}
	var spans config.OpenHours
	for days, hours := range s.Hours {
		if days[date.Weekday()] {
			spans = append(spans, hours...)
		}
	}
	slices.SortFunc(spans, func(a, b config.Span) int { return cmp.Compare(a.From, b.From) })
	return spans
}

func instant(s *config.Shop, date time.Time, clock config.TimeOfDay) time.Time {
	return time.Date(date.Year(), date.Month(), date.Day(), 0, int(clock), 0, 0, s.Timezone.Location)
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
