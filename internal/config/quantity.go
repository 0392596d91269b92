package config

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/motlan/motlan/internal/config/decode"
)

const (
	day         = 24 * time.Hour
	minDuration = 50 * time.Millisecond
	maxDuration = 400 * day
)

var (
	numberLike    = regexp.MustCompile(`^-?\d[\d.,_ ]*$`)
	durationParts = regexp.MustCompile(`^(?:(\d+(?:\.\d+)?)d)?((?:\d+(?:\.\d+)?(?:ms|s|m|h))*)$`)
	sizeParts     = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?[A-Za-z]*$`)
	rateParts     = regexp.MustCompile(`^(\d{1,9})/([a-z]+)$`)
	rateUnits     = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hour": time.Hour,
	}
)

// compact drops the spaces and the letter case that mean nothing in a quantity.
func compact(text []byte) string {
	return strings.ToLower(strings.Join(strings.Fields(string(text)), ""))
}

// Duration is written from 50ms to 400d.
type Duration struct{ time.Duration }

// UnmarshalText reads 50ms, 10s, 1h30m or 2d.
func (d *Duration) UnmarshalText(text []byte) error {
	const units = "write it with ms, s, m, h or d, such as 10s, 1h30m or 2d"
	parts := durationParts.FindStringSubmatch(compact(text))
	switch {
	case decode.IsDecimal(string(text)):
		return decode.Invalid("has no unit", units)
	case strings.HasSuffix(string(text), "M"):
		return decode.Invalid("is ambiguous: M may be minutes or months", units)
	case parts == nil || parts[0] == "":
		return decode.Invalid("is not a duration", units)
	}
	days, _ := strconv.ParseFloat(parts[1], 64)
	rest, err := time.ParseDuration(cmp.Or(parts[2], "0"))
	d.Duration = time.Duration(min(days, 401)*float64(day)) + min(rest, maxDuration+1)
	if err != nil || d.Duration < minDuration || d.Duration > maxDuration {
		return decode.Invalid("is out of range", "a duration goes from 50ms to 400d")
	}
	return nil
}

// DurationOff is a Duration that may be `off`, which is zero.
type DurationOff struct{ time.Duration }

// UnmarshalText reads a Duration, or off.
func (d *DurationOff) UnmarshalText(text []byte) error {
	if decode.IsOff(string(text)) {
		d.Duration = 0
		return nil
	}
	return (*Duration)(d).UnmarshalText(text)
}

// Size is a number of bytes, written as 2MiB.
type Size int64

// UnmarshalText reads 512KiB, 2MB or a number of bytes.
func (s *Size) UnmarshalText(text []byte) error {
	parts := sizeParts.FindStringSubmatch(string(text)) // humanize alone reads 1,5MiB as 15MiB
	bytes, err := humanize.ParseBytes(string(text))
	if parts == nil || err != nil || bytes > math.MaxInt64 {
		return decode.Invalid("is not a size", "write it as 512KiB, 1.5MiB or 20GiB")
	}
	*s = Size(bytes)
	_, err = decode.ParseNumber(parts[1])
	return err
}

// Percent is a share from 0 to 1, written as 5%.
type Percent float64

// UnmarshalText reads 5% or 0.5%.
func (p *Percent) UnmarshalText(text []byte) error {
	digits, signed := strings.CutSuffix(compact(text), "%")
	number, err := decode.ParseNumber(digits)
	if !signed || err != nil || number <= 0 || number > 100 {
		return decode.Invalid("is not a percentage above 0% and up to 100%", "write it with its sign, such as 5% or 0.5%")
	}
	*p = Percent(number / 100)
	return nil
}

// Rate is written as 2/s, 100/m or 5000/h. The zero Rate is no limit.
type Rate struct {
	Count int
	Per   time.Duration
}

// Interval is the time between two events at this rate, or zero for no limit.
func (r Rate) Interval() time.Duration {
	if r.Count == 0 {
		return 0
	}
	return r.Per / time.Duration(r.Count)
}

// UnmarshalText reads 2/s, 100/m or 5000/h.
func (r *Rate) UnmarshalText(text []byte) error {
	*r = Rate{}
	if parts := rateParts.FindStringSubmatch(compact(text)); parts != nil {
		r.Count, _ = strconv.Atoi(parts[1])
		r.Per = rateUnits[parts[2]]
	}
	if r.Count == 0 || r.Per == 0 {
		return decode.Invalid("is not a rate", "write a whole number above 0 per s, m or h, such as 2/s or 100/m")
	}
	return nil
}
