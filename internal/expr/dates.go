package expr

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"github.com/itchyny/timefmt-go"

	"github.com/motlan/motlan/internal/phrase"
)

// The functions in this file return a jq value or an error, as gojq expects.

const (
	lastYear  = 9999
	timeParts = 8 // in a broken-down time
)

var (
	errFarFuture  = phrase.New("expr.far_future")
	errNoSuchDay  = phrase.New("expr.no_such_day")
	errNotISODate = phrase.New("expr.not_iso_date")
	errNotATime   = phrase.New("expr.not_a_time")

	// zoneInLayout finds what makes strptime read a time in a known zone: an offset, seconds since the epoch, or a final Z.
	zoneInLayout = regexp.MustCompile(`%:*z|%s|[^%]Z$|\b(UTC|GMT)$`)

	endOfDates = time.Date(lastYear+1, time.January, 1, 0, 0, 0, 0, time.UTC)

	// isoDate captures a date, its time, the fraction of its seconds and its offset.
	isoDate = regexp.MustCompile(`^([-\d]+)[Tt ]([\d:]+)(?:[.,](\d+))? ?([Zz]|[-+][\d:]+)$`)
)

// checkedTime passes on a time, as seconds or broken down, unless it is so late that it must be in milliseconds.
func checkedTime(value any) any {
	if number, ok := asNumber(value); ok {
		if seconds, _ := gojq.ToFloat64(number); math.Abs(seconds) >= float64(endOfDates.Unix()) {
			return errFarFuture
		}
		return number
	}
	switch parts, isList := value.([]any); {
	case !isList:
		return errNotATime
	case len(parts) > 0 && isNumber(parts[0]) && gojq.Compare(parts[0], lastYear) > 0:
		return errFarFuture
	}
	return value
}

// An instant is what a broken-down time stands for. jq's list of its parts does not say which zone they are in.
type instant struct {
	seconds any
	local   bool
}

func (e *evaluation) noteInstant(value any, at instant) any {
	if parts, _ := value.([]any); len(parts) > 0 {
		if e.instants == nil {
			e.instants = map[*any]instant{}
		}
		e.instants[&parts[0]] = at
	}
	return value
}

// instantOf has no seconds for a time that was read without a zone, or whose parts were changed.
func (e *evaluation) instantOf(value any) instant {
	if parts, _ := value.([]any); len(parts) == timeParts {
		return e.instants[&parts[0]]
	}
	return instant{}
}

// localSeconds moves seconds since the epoch by the zone's offset at that time, so that gmtime gives the local time.
func (e *evaluation) localSeconds(value any) any {
	seconds, ok := gojq.ToFloat64(value)
	if !ok {
		return value
	}
	_, offset := time.Unix(int64(math.Floor(seconds)), 0).In(e.zone).Zone()
	return seconds + float64(offset)
}

// formatLocal formats seconds since the epoch. It returns nil for other arguments.
func (e *evaluation) formatLocal(value, format any) any {
	seconds, isTime := gojq.ToFloat64(value)
	layout, isText := format.(string)
	if !isTime || !isText {
		return nil
	}
	whole := math.Floor(seconds)
	return timefmt.Format(time.Unix(int64(whole), int64((seconds-whole)*1e9)).In(e.zone), layout)
}

// localEpoch reads a broken-down time, given as mktime's seconds, as a local one.
func (e *evaluation) localEpoch(value any) any {
	seconds, _ := gojq.ToFloat64(value)
	whole := math.Floor(seconds)
	t := time.Unix(int64(whole), 0).UTC()
	return float64(time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, e.zone).Unix()) + seconds - whole
}

// checkedDate passes on text for strptime, unless that would misread it.
func checkedDate(value, format any) any {
	text, isText := value.(string)
	layout, isLayout := format.(string)
	if !isText || !isLayout {
		return value
	}
	if _, err := parseDate(text, layout); err != nil {
		return err
	}
	return value
}

func parseDate(text, layout string) (time.Time, error) {
	t, err := timefmt.Parse(text, layout)
	switch {
	case err != nil, t.Year() < 100 && !strings.Contains(text, fmt.Sprintf("%04d", t.Year())): // %Y takes 27 for the year 27
		return t, phrase.New("expr.not_that_format", "Format", layout)
	case t.Year() > lastYear:
		return t, errFarFuture
	}
	// The parser carries 31 February over into March. A later field overrides an earlier one, so parsing again in
	// January of a leap year shows which day was written.
	if written, err := timefmt.Parse(text+" 2000-01", layout+" %Y-%m"); err == nil {
		byDay := strings.Contains(layout, "%j")
		if byDay && written.YearDay() != t.YearDay() || !byDay && !strings.ContainsAny(layout, "UWs") && written.Day() != t.Day() {
			return t, errNoSuchDay
		}
	}
	return t, nil
}

// fromDate reads an ISO 8601 time with Z or an offset, and keeps the fraction of its seconds.
func (e *evaluation) fromDate(value any) any {
	text, _ := value.(string)
	parts := isoDate.FindStringSubmatch(text)
	if parts == nil {
		return errNotISODate
	}
	t, err := parseDate(parts[1]+"T"+parts[2]+strings.ToUpper(parts[4]), "%Y-%m-%dT%H:%M:%S%z")
	if err != nil {
		return err
	}
	return e.operate(gojq.OpAdd, int(t.Unix()), json.Number("0."+parts[3]+"0"))
}
