package notice

import (
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

var units = []struct {
	id   string
	size time.Duration
}{{"unit.day", 24 * time.Hour}, {"unit.hour", time.Hour}, {"unit.minute", time.Minute}, {"unit.second", time.Second}}

func (a Author) time(at time.Time) string { return at.In(a.zone).Format(a.say("layout.time", words{})) }

func (a Author) day(at time.Time) string { return at.In(a.zone).Format(a.say("layout.day", words{})) }

// span gives a duration in its two largest units.
func (a Author) span(d time.Duration) string {
	var parts []string
	for _, unit := range units {
		if n := int(d / unit.size); n > 0 && len(parts) < 2 {
			parts, d = append(parts, a.say(unit.id, words{Count: n})), d%unit.size
		}
	}
	if len(parts) == 0 {
		return a.say("unit.moment", words{})
	}
	return strings.Join(parts, " ")
}

func (a Author) percent(share float64) string {
	return a.number(number.Percent(share, number.MaxFractionDigits(1)))
}

func (a Author) amount(money float64) string {
	return a.number(number.Decimal(money, number.MaxFractionDigits(4)))
}

func (a Author) number(n number.Formatter) string {
	return message.NewPrinter(language.Make(a.language)).Sprint(n)
}
