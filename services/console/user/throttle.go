package user

import (
	"hash/maphash"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// How many wrong passwords pass at once, and how often one more does. Behind a proxy all share one address.
const (
	nameGuesses    = 5
	nameRefill     = time.Minute
	addressGuesses = 100
	addressRefill  = time.Second
)

// A throttle limits guesses by key. Keys share a fixed number of limiters, so made-up ones
// can neither fill the memory nor push a real one out.
type throttle struct {
	seed  maphash.Seed
	burst int
	every time.Duration

	mu       sync.Mutex
	limiters map[uint16]*rate.Limiter
}

func newThrottle(burst int, every time.Duration) *throttle {
	return &throttle{seed: maphash.MakeSeed(), burst: burst, every: every, limiters: map[uint16]*rate.Limiter{}}
}

// take counts a guess before it is checked, so that guesses made at once count too.
func (t *throttle) take(key string, now time.Time) (refund func(), ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	slot := uint16(maphash.String(t.seed, key))
	if t.limiters[slot] == nil {
		t.limiters[slot] = rate.NewLimiter(rate.Every(t.every), t.burst)
	}
	if t.limiters[slot].TokensAt(now) < 1 {
		return nil, false
	}
	guess := t.limiters[slot].ReserveN(now, 1)
	return func() { guess.CancelAt(now) }, true
}
