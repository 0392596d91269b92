package reconcile

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/motlan/motlan/internal/expr"
)

const (
	maxPages = 10_000
	maxItems = 500_000
	// A page is asked for up to maxTries times, with no pause longer than maxPause.
	maxTries = 5
	maxPause = time.Minute
	// The pauses start from these, and double, when the other side names none.
	afterFault    = 200 * time.Millisecond
	afterThrottle = 2 * time.Second
)

var (
	errStalled = errors.New("paging stopped bringing anything new")
	errTooLong = fmt.Errorf("it has more than %d pages or %d items; shorten `lookback`", maxPages, maxItems)
)

// A page is part of a list. next is empty on the last one.
type page struct {
	items []any
	next  string
}

// A pager reads one list.
type pager struct {
	fetch func(ctx context.Context, address string) (page, error)
	// identify gives what makes two items one.
	identify func(item any) any
}

// A setback is a failure that asking again may get past.
type setback struct {
	reason    string
	throttled bool
	// after is the pause that the other side asked for, if it did.
	after time.Duration
}

func (s *setback) Error() string { return s.reason }

func (s *setback) pause(try int) time.Duration {
	switch {
	case s.after > 0:
		return s.after
	case s.throttled:
		return afterThrottle << (try - 1)
	}
	return afterFault << (try - 1)
}

// walk passes each page's items to take, from the address of the first. It returns nil only at the list's end.
func (p pager) walk(ctx context.Context, address string, take func([]any) error) error {
	seenOn := map[[sha256.Size]byte]int{}
	for number, count := 1, 0; number <= maxPages && count <= maxItems; number++ {
		got, err := p.insist(ctx, address)
		if err != nil {
			return fmt.Errorf("page %d: %w", number, err)
		}
		known, overlap := len(seenOn), 0
		for i, item := range got.items {
			identity := sha256.Sum256([]byte(expr.Encode(p.identify(item))))
			// A list that grows while it is read pushes the end of one page onto the next.
			if i == overlap && number > 1 && seenOn[identity] == number-1 {
				overlap++
			}
			seenOn[identity] = number
		}
		if len(seenOn) == known && (len(got.items) > 0 || got.next != "") {
			return fmt.Errorf("page %d: %w", number, errStalled)
		}
		if err := take(got.items[overlap:]); err != nil || got.next == "" {
			return err
		}
		address, count = got.next, count+len(got.items)
	}
	return errTooLong
}

func (p pager) insist(ctx context.Context, address string) (page, error) {
	for try := 1; ; try++ {
		got, err := p.fetch(ctx, address)
		failure, passing := errors.AsType[*setback](err)
		switch {
		case !passing:
			return got, err
		case try == maxTries:
			return got, fmt.Errorf("%w, at each of %d tries", err, maxTries)
		case failure.pause(try) > maxPause:
			return got, fmt.Errorf("%w, and asks for a pause of more than %.0f seconds", err, maxPause.Seconds())
		}
		select {
		case <-ctx.Done():
			return got, ctx.Err()
		case <-time.After(failure.pause(try)):
		}
	}
}
