package pages

import (
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
)

// Decimal groups the digits of a number that the API gave as text.
func (v *visit) Decimal(number string) string {
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return number
	}
	return v.Amount(value)
}

// Money is an amount with its currency, if that is known.
func (v *visit) Money(amount, currency string) string {
	switch currency {
	case "":
		return v.Decimal(amount)
	case "VND":
		currency = "₫"
	}
	return v.Decimal(amount) + "\u00a0" + currency
}

// Bytes words a size.
func (v *visit) Bytes(size int) string { return humanize.IBytes(uint64(size)) }

// Duration words how long a call took.
func (v *visit) Duration(ms int) string {
	if ms < 1000 {
		return strconv.Itoa(ms) + "\u00a0ms"
	}
	return v.Amount(float64(ms/100)/10) + "\u00a0s"
}

// Seconds words a duration that the API gave.
func (v *visit) Seconds(seconds float64) string {
	return v.ShortSpan(durationOf(seconds))
}

// Lasted words a duration that the API gave, in its two largest units.
func (v *visit) Lasted(seconds float64) string {
	return v.Span(durationOf(seconds))
}

func durationOf(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// Share is part as a percentage of whole.
func (v *visit) Share(part, whole int) string {
	return v.Percent(float64(part) / float64(max(whole, 1)))
}
