package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"github.com/motlan/motlan/internal/config/decode"
)

// EndOfDay is 24:00.
const EndOfDay TimeOfDay = 24 * 60

var (
	clockParts = regexp.MustCompile(`^(\d\d?)(?::([0-5]\d)|h([0-5]\d)?)$`)
	dashes     = strings.NewReplacer("–", "-", "—", "-")
)

// Zone is an IANA time zone.
type Zone struct{ *time.Location }

// UnmarshalText reads an IANA name.
func (z *Zone) UnmarshalText(text []byte) (err error) {
	name := string(text)
	if z.Location, err = time.LoadLocation(name); err != nil || name == "" || name == "Local" {
		return decode.Invalid("is not a time zone", "write its IANA name, such as Asia/Ho_Chi_Minh or UTC")
	}
	return nil
}

// TimeOfDay is minutes after midnight, written as 08:00.
type TimeOfDay int

// UnmarshalText reads 08:00, 8:00 or 8h30.
func (t *TimeOfDay) UnmarshalText(text []byte) error {
	parts := clockParts.FindStringSubmatch(compact(text))
	if parts != nil {
		hour, _ := strconv.Atoi(parts[1])
		minute, _ := strconv.Atoi(parts[2] + parts[3])
		*t = TimeOfDay(hour*60 + minute)
	}
	if parts == nil || *t >= EndOfDay {
		return decode.Invalid("is not a time of day", "write it from 00:00 to 23:59")
	}
	return nil
}

// OpenHours is written as 08:00-21:00, or 08:00-12:00,13:30-17:30.
type OpenHours []Span

// Span is part of a day. One whose To is not after its From runs past midnight.
type Span struct{ From, To TimeOfDay }

// UnmarshalText reads spans with commas between them, or closed.
func (h *OpenHours) UnmarshalText(text []byte) error {
	*h = OpenHours{}
	spans := dashes.Replace(compact(text))
	if spans == "closed" || spans == "off" {
		return nil
	}
	for part := range strings.SplitSeq(spans, ",") {
		from, to, _ := strings.Cut(part, "-")
		span := Span{To: EndOfDay}
		if span.From.UnmarshalText([]byte(from)) != nil || to != "24:00" && span.To.UnmarshalText([]byte(to)) != nil {
			return decode.Invalid("is not a span of hours", "write 08:00-21:00, '08:00-12:00,13:30-17:30' or closed")
		}
		*h = append(*h, span)
	}
	return nil
}

// Weekdays is a set of days, indexed by time.Weekday, written as mon, mon-sat or sat,sun.
type Weekdays [7]bool

// UnmarshalText reads days and ranges of days with commas between them. A range may cross Sunday.
func (w *Weekdays) UnmarshalText(text []byte) error {
	*w = Weekdays{}
	for part := range strings.SplitSeq(dashes.Replace(compact(text)), ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, last := weekday(from), weekday(to)
		if first < 0 || last < 0 {
			return decode.Invalid("is not a set of weekdays", "use mon, tue, wed, thu, fri, sat and sun, as in mon-fri or 'sat,sun'")
		}
		for i := range (last-first+7)%7 + 1 {
			w[(first+i)%7] = true
		}
	}
	return nil
}

func weekday(word string) int {
	names := []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}
	return slices.IndexFunc(names, func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) })
}

// Dates is a day or an inclusive range, written as 2027-02-05..2027-02-10.
// Both ends are midnight UTC: only their year, month and day mean anything.
type Dates struct{ First, Last time.Time }

// UnmarshalText reads one date, or two with .. between them.
func (d *Dates) UnmarshalText(text []byte) (err error) {
	first, last, isRange := strings.Cut(compact(text), "..")
	if !isRange {
		last = first
	}
	if d.First, err = parseDate(first); err != nil {
		return err
	}
	if d.Last, err = parseDate(last); err == nil && d.Last.Before(d.First) {
		return decode.Invalid("ends before it begins", "put the earlier date first")
	}
	return err
}

// parseDate takes any order of day, month and year that has only one reading.
func parseDate(text string) (time.Time, error) {
	const hint = "write year-month-day, such as 2027-02-05 or 2027-02-05..2027-02-10"
	text = strings.NewReplacer("/", "-", ".", "-").Replace(text)
	var readings []time.Time
	for _, layout := range []string{"2006-1-2", "2-1-2006", "1-2-2006"} {
		if date, err := time.Parse(layout, text); err == nil {
			readings = append(readings, date)
		}
	}
	switch readings = slices.CompactFunc(readings, time.Time.Equal); len(readings) {
	case 0:
		return time.Time{}, decode.Invalid("is not a date", hint)
	case 1:
		return readings[0], nil
	}
	return time.Time{}, decode.Invalid("is ambiguous: the day or the month may come first", hint)
}
