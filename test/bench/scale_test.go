package bench

import (
	"fmt"
	"testing"
)

// BenchmarkScale sets a cluster, and many shops, against one shop on the embedded server.
func BenchmarkScale(b *testing.B) {
	b.Run("cluster", func(b *testing.B) {
		compare(b, clusterEntrant(b, clean()), motlanEntrant("embedded", 1, clean()), usualUnits...)
	})
	b.Run("shops", func(b *testing.B) {
		many := motlanEntrant(fmt.Sprint(*shops, " shops"), *shops, clean())
		compare(b, many, motlanEntrant("1 shop", 1, clean()), usualUnits...)
	})
}
