package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// The units of the figures, as the results name them.
const (
	perSecond  = "orders/s"
	ackP99     = "ack-p99-ms"
	slipP99    = "slip-p99-ms"
	peakPSS    = "peak-PSS-MiB"
	cpuEach    = "CPU-ms/order"
	lost       = "lost"
	duplicated = "duplicated"
)

// figures are one sample's results, by unit.
type figures map[string]float64

func (f figures) row(units []string) string {
	var row strings.Builder
	for _, unit := range units {
		if value, known := f[unit]; known {
			fmt.Fprintf(&row, "  %8.*f %s", decimals(value), value, unit)
		}
	}
	return row.String()
}

func decimals(value float64) int {
	if value >= 100 || value == math.Trunc(value) {
		return 0
	}
	return 2
}

// summarise takes each unit's median. Losses and duplicates are added up, since a median would hide one.
func summarise(samples []figures) figures {
	summary := figures{}
	for unit := range samples[0] {
		var values []float64
		for _, sample := range samples {
			values = append(values, sample[unit])
			summary[unit] += sample[unit]
		}
		if unit != lost && unit != duplicated {
			summary[unit] = median(values)
		}
	}
	return summary
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// p99 is the nearest-rank 99th percentile.
func p99(samples []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(samples))[(99*len(samples)+99)/100-1]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
