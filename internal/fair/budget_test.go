package fair

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A line records the order in which claims are granted.
type line struct {
	*Budget
	mu     sync.Mutex
	served []string
	claims []*Claim
}

func (l *line) join(ctx context.Context, shop string, size int) {
	go func() {
		if c, err := l.Acquire(ctx, shop, size); err == nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.served, l.claims = append(l.served, shop), append(l.claims, c)
		}
	}()
	synctest.Wait()
}

func (l *line) release(i int) {
	l.claims[i].Release()
	synctest.Wait()
}

func TestAQuietShopGoesBeforeEveryBusyOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &line{Budget: NewBudget(Limits{Shared: 1})}
		for _, shop := range []string{"a", "a", "a", "b", "b"} {
			l.join(t.Context(), shop, 1)
		}
		l.release(0)
		l.join(t.Context(), "quiet", 1)
		for i := 1; i < 5; i++ {
			l.release(i)
		}
		require.Equal(t, []string{"a", "b", "quiet", "a", "b", "a"}, l.served)
	})
}

func TestTheReserveIsOnlyForShopsThatHoldLittle(t *testing.T) {
	b := NewBudget(Limits{Shared: 10, Reserve: 3, Little: 2})
	require.NotNil(t, b.TryAcquire("busy", 10))
	require.Nil(t, b.TryAcquire("busy", 1))
	first := b.TryAcquire("quiet", 2)
	require.NotNil(t, first)
	require.Nil(t, b.TryAcquire("quiet", 1))
	require.Nil(t, b.TryAcquire("third", 2))
	first.Release()
	first.Release()
	require.NotNil(t, b.TryAcquire("third", 2))
	require.Nil(t, b.TryAcquire("fourth", 2))
}

func TestSmallClaimsCannotKeepALargeOneOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &line{Budget: NewBudget(Limits{Shared: 10})}
		l.join(t.Context(), "small", 1)
		l.join(t.Context(), "large", 50)
		l.join(t.Context(), "small", 1)
		l.release(0)
		require.Equal(t, []string{"small", "large"}, l.served)
		l.claims[1].Resize(9)
		synctest.Wait()
		require.Equal(t, []string{"small", "large", "small"}, l.served)
	})
}

func TestAClaimThatGivesUpLetsTheNextOneIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &line{Budget: NewBudget(Limits{Shared: 2})}
		impatient, giveUp := context.WithCancel(t.Context())
		l.join(t.Context(), "a", 1)
		l.join(impatient, "b", 2)
		l.join(t.Context(), "a", 1)
		giveUp()
		synctest.Wait()
		require.Equal(t, []string{"a", "a"}, l.served)
	})
}

func TestTheLimitsHoldAndEverythingComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, random := NewBudget(Limits{Shared: 20, Reserve: 5, Little: 3}), rand.New(rand.NewPCG(1, 2))
		var users sync.WaitGroup
		for range 2000 {
			shop, size := string(rune('a'+random.IntN(6))), 1+random.IntN(8)
			start, patience := time.Duration(random.IntN(500)), time.Duration(random.IntN(40))
			users.Go(func() {
				time.Sleep(start)
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				c, _ := b.Acquire(ctx, shop, size)
				defer c.Release()
				time.Sleep(3 * time.Nanosecond)
				b.mu.Lock()
				defer b.mu.Unlock()
				assert.True(t, b.shared <= 20 && b.reserved <= 5)
			})
		}
		users.Wait()
		require.Equal(t, []int{0, 0, 0}, []int{b.shared, b.reserved, len(b.waiting)})
	})
}
