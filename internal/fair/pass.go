package fair

import (
	"cmp"
	"time"
)

// A Pass works through a list, each shop's part on a goroutine of its own. While one shop's part takes long, the
// list is read again for the others, whose new work so waits no longer than it would for the next pass.
type Pass[T any] struct {
	// Shops is how many there are, and Every the time between two readings of the list.
	Shops int
	Every time.Duration
	List  func() ([]T, error)
	// ShopOf says whose an item is.
	ShopOf func(T) string
	Work   func(shop string, items []T) error
}

// Run returns once no shop is busy. It goes on after a failure, and returns the first.
func (p Pass[T]) Run() error {
	type end struct {
		shop string
		err  error
	}
	busy, ended := map[string]bool{}, make(chan end)
	startIdle := func() error {
		items, err := p.List()
		parts := map[string][]T{}
		for _, item := range items {
			if shop := p.ShopOf(item); !busy[shop] {
				parts[shop] = append(parts[shop], item)
			}
		}
		for shop, part := range parts {
			busy[shop] = true
			go func() { ended <- end{shop, p.Work(shop, part)} }()
		}
		return err
	}
	err := startIdle()
	for again := time.After(p.Every); len(busy) > 0; {
		select {
		case e := <-ended:
			delete(busy, e.shop)
			err = cmp.Or(err, e.err)
		case <-again:
			if len(busy) < p.Shops {
				err = cmp.Or(err, startIdle())
			}
			again = time.After(p.Every)
		}
	}
	return err
}
