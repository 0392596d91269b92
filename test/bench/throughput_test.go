package bench

import (
	"testing"
	"time"
)

const (
	resendShare  = 0.2
	gentleOrders = 100
	gentleGap    = 250 * time.Millisecond
)

// usualUnits describe a flood of orders.
var usualUnits = []string{perSecond, ackP99, peakPSS, cpuEach}

func clean() load { return load{orders: *orders} }

// BenchmarkThroughput sets Motlan against the same flow written by hand on River and PostgreSQL.
func BenchmarkThroughput(b *testing.B) {
	b.Run("clean", func(b *testing.B) {
		compare(b, motlanEntrant("motlan", 1, clean()), riverEntrant(b, clean()), usualUnits...)
	})
	b.Run("resends", func(b *testing.B) {
		resends := load{orders: *orders, resends: resendShare}
		compare(b, motlanEntrant("resends", 1, resends), motlanEntrant("clean", 1, clean()), usualUnits...)
	})
	b.Run("faults", func(b *testing.B) {
		faults := load{orders: *orders, resends: resendShare, faults: true}
		compare(b, motlanEntrant("motlan", 1, faults), riverEntrant(b, faults), usualUnits...)
	})
	b.Run("kill", func(b *testing.B) {
		ours, theirs := motlanEntrant("motlan", 1, clean()), riverEntrant(b, clean())
		ours.killed, theirs.killed = true, true
		compare(b, ours, theirs, perSecond, slipP99)
	})
	b.Run("gentle", func(b *testing.B) {
		gentle := load{orders: min(gentleOrders, *orders), gap: gentleGap}
		compare(b, motlanEntrant("motlan", 1, gentle), riverEntrant(b, gentle), ackP99, slipP99, peakPSS)
	})
}
