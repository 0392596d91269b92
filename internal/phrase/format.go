package phrase

import (
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

// Number groups digits as the language does.
func (l Language) Number(n int) string { return l.print(number.Decimal(n)) }

// Amount shows money, with up to four decimals.
func (l Language) Amount(money float64) string {
	return l.print(number.Decimal(money, number.MaxFractionDigits(4)))
}

// Percent shows a share of 1.
func (l Language) Percent(share float64) string {
	return l.print(number.Percent(share, number.MaxFractionDigits(1)))
}

func (l Language) print(n number.Formatter) string {
	return message.NewPrinter(language.Make(string(l))).Sprint(n)
}

var units = []struct {
	name string
	size time.Duration
}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}, {"second", time.Second}}

// Span gives a duration in its two largest units, for a sentence.
func (l Language) Span(d time.Duration) string {
	var parts []string
	for _, unit := range units {
		if n := int(d / unit.size); n > 0 && len(parts) < 2 {
			parts, d = append(parts, l.Text("unit."+unit.name, "Count", n)), d%unit.size
		}
	}
	if len(parts) == 0 {
		return l.Text("unit.moment")
	}
	return strings.Join(parts, " ")
}

// ShortSpan gives a duration in the largest unit of which there are two, for a place with little room.
func (l Language) ShortSpan(d time.Duration) string {
	if d > 0 && d < time.Second {
		return l.Text("short_unit.moment")
	}
	for _, unit := range units {
		if d >= 2*unit.size {
			return l.Text("short_unit."+unit.name, "Count", int(d/unit.size))
		}
	}
	return l.Text("short_unit.second", "Count", int(d/time.Second))
}

// A Layout is a way to write a time. It is the id of a text that time.Format takes.
type Layout string

// The layouts, as English has them.
const (
	InSentence Layout = "time.sentence" // 15:04 on 2 Jan 2006
	ToMinute   Layout = "time.full"     // 15:04, 2 Jan 2006
	ToSecond   Layout = "time.exact"    // 15:04:05, 2 Jan 2006
	Date       Layout = "time.date"     // 2 Jan 2006
	Day        Layout = "time.day"      // 2 Jan
	Clock      Layout = "time.clock"    // 15:04
)

// Time writes t in its own zone.
func (l Language) Time(t time.Time, layout Layout) string { return t.Format(l.Text(string(layout))) }

// RelativeTime writes t in now's zone, with "today" or "yesterday" in place of those dates.
func (l Language) RelativeTime(t, now time.Time) string {
	t = t.In(now.Location())
	switch t.Format(time.DateOnly) {
	case now.Format(time.DateOnly):
		return l.Text("time.today", "Time", l.Time(t, Clock))
	case now.AddDate(0, 0, -1).Format(time.DateOnly):
		return l.Text("time.yesterday", "Time", l.Time(t, Clock))
	}
	return l.Time(t, ToMinute)
}
