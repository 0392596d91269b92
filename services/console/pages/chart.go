package pages

import (
	"fmt"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/phrase"
)

// A chart is stacked bars of orders. Places and sizes are percentages, so it fits any width.
type chart struct {
	Title, First, Last   string
	Orders, Manual, Peak int
	Bars                 []bar
}

type bar struct {
	Label                    string
	Orders, Manual           int
	X, Width, Top, ManualTop string
}

func lastHours(now time.Time) (starts []time.Time) {
	for ago := 23; ago >= 0; ago-- {
		starts = append(starts, now.Truncate(time.Hour).Add(-time.Duration(ago)*time.Hour))
	}
	return starts
}

func lastDays(now time.Time) (starts []time.Time) {
	for ago := 29; ago >= 0; ago-- {
		starts = append(starts, time.Date(now.Year(), now.Month(), now.Day()-ago, 0, 0, 0, 0, now.Location()))
	}
	return starts
}

// plot sums hours into one bar for each start.
func (v *visit) plot(title string, hours []api.Hour, starts []time.Time, layout phrase.Layout) chart {
	c := chart{Title: title, Bars: make([]bar, len(starts))}
	for _, hour := range hours {
		i, exact := slices.BinarySearchFunc(starts, hour.Start, time.Time.Compare)
		if !exact {
			i--
		}
		if i >= 0 {
			c.Bars[i].Orders += hour.Orders
			c.Bars[i].Manual += hour.ManualOrders
			c.Orders, c.Manual, c.Peak = c.Orders+hour.Orders, c.Manual+hour.ManualOrders, max(c.Peak, c.Bars[i].Orders)
		}
	}
	percent := func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
	top := func(n int) string {
		const minHeight = 0.02
		if n == 0 {
			return percent(1)
		}
		return percent(1 - max(float64(n)/float64(c.Peak), minHeight))
	}
	slot := 1 / float64(len(starts))
	for i, start := range starts {
		b := &c.Bars[i]
		b.Label, b.X, b.Width = v.Time(start, layout), percent((float64(i)+0.14)*slot), percent(0.72*slot)
		b.Top, b.ManualTop = top(b.Orders), top(b.Manual)
	}
	c.First, c.Last = c.Bars[0].Label, c.Bars[len(starts)-1].Label
	return c
}
