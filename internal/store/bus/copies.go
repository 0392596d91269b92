package bus

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/core/gate"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// copiesEvery is how long a count may stay in memory, where a crash loses it.
	copiesEvery = 5 * time.Second
	// copiesAtStop bounds the last write, since the store may be what has stopped the process.
	copiesAtStop = time.Second
)

// CopiesKey is where META keeps the count for a shop.
func CopiesKey(shop string) string { return "copies." + shop }

// Copies returns how many copies of its webhooks a shop has had stopped, by its month.
func (b *Bus) Copies(ctx context.Context, shop string) (map[string]uint64, error) {
	stored, err := readMeta[*pb.Copies](ctx, b, CopiesKey(shop))
	return stored.GetMonths(), err
}

// A CopyCounter counts copies in memory, so that stopping one costs no write. The zero CopyCounter is ready.
type CopyCounter struct {
	mu       sync.Mutex
	unstored map[shopMonth]uint64
}

type shopMonth struct{ shop, month string }

// Count adds a copy that came at a time.
func (c *CopyCounter) Count(shop *config.Shop, at time.Time) {
	c.add(shopMonth{shop.ID(), at.In(shop.Timezone.Location).Format(calendar.MonthLayout)}, 1)
}

func (c *CopyCounter) add(of shopMonth, n uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unstored == nil {
		c.unstored = map[shopMonth]uint64{}
	}
	c.unstored[of] += n
}

// Keep stores the counts now and then, and once more when ctx ends.
func (c *CopyCounter) Keep(ctx context.Context, b *Bus, log zerolog.Logger) {
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(copiesAtStop, cancel) })()
	for last := false; !last; {
		select {
		case <-ctx.Done():
			last = true
		case <-time.After(copiesEvery):
		}
		if err := c.store(work, b); err != nil {
			log.Warn().Err(err).Msg("cannot store the count of copies for the monthly report")
		}
	}
}

func (c *CopyCounter) store(ctx context.Context, b *Bus) (err error) {
	c.mu.Lock()
	counts := c.unstored
	c.unstored = nil
	c.mu.Unlock()
	for of, n := range counts {
		if err == nil {
			_, err = changeMeta(ctx, b, CopiesKey(of.shop), func(stored *pb.Copies) bool {
				if stored.Months == nil {
					stored.Months = map[string]uint64{}
				}
				if stored.Months[of.month] += n; len(stored.Months) > gate.KeptMonths {
					delete(stored.Months, slices.Min(slices.Collect(maps.Keys(stored.Months))))
				}
				return true
			})
		}
		if err != nil {
			c.add(of, n)
		}
	}
	return err
}
