package bus

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/retry"
)

// Now is the time on the NATS server. Every stored time comes from here, so that no host
// compares its own wall clock with another's.
func (b *Bus) Now() time.Time { return time.Now().Add(time.Duration(b.skew.Load())) }

func (b *Bus) syncClock(ctx context.Context) {
	for retry.Sleep(ctx, time.Minute) {
		b.MeasureSkew(ctx)
	}
}

// MeasureSkew corrects Now by the server's clock, if the server answers.
func (b *Bus) MeasureSkew(ctx context.Context) {
	asked := time.Now()
	stream, err := b.JS.Stream(ctx, Runs.Stream())
	if err != nil {
		return // keep the last measurement
	}
	// The server read its clock between our two readings. Correct only by what that proves.
	server := stream.CachedInfo().TimeStamp
	b.skew.Store(int64(min(max(time.Duration(b.skew.Load()), time.Until(server)), server.Sub(asked))))
}
