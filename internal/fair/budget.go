// Package fair lets shops take turns at something that they share.
package fair

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// Limits size a Budget, in places or in bytes.
type Limits struct {
	// Shared is open to every shop, so a shop that is alone may hold all of it.
	Shared int
	// Reserve is further room for shops that hold little. Nothing is taken back from a busy shop, so without
	// a reserve its neighbour waits for one of its claims to end.
	Reserve int
	// Little is the most that a shop may hold once it has drawn on the reserve.
	Little int
}

// A Budget is shared by shops in turn. The shop that holds least goes first, and among equals the one that was
// served longest ago. Each shop's own claims are granted in order.
type Budget struct {
	mu               sync.Mutex
	limits           Limits
	shared, reserved int // in use
	accounts         map[string]*account
	waiting          []*account
	grants           uint64
}

type account struct {
	held   int
	served uint64 // the number of its last grant
	queue  []*Claim
}

// A Claim is a part of a Budget that one shop holds.
type Claim struct {
	budget  *Budget
	account *account
	size    int
	pool    *int // where it is counted; nil until it is granted, and after its release
	granted chan struct{}
}

// NewBudget returns a budget that nobody holds. It remembers every shop, so names must not come from a sender.
func NewBudget(limits Limits) *Budget {
	return &Budget{limits: limits, accounts: map[string]*account{}}
}

// SetLimits changes the limits for the claims that are not granted yet.
func (b *Budget) SetLimits(limits Limits) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.limits = limits
	b.serve()
}

// Acquire waits for the shop's turn and for room. A claim larger than Shared waits until it is alone there.
func (b *Budget) Acquire(ctx context.Context, shop string, size int) (*Claim, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.ask(shop, size)
	if c.pool != nil {
		return c, nil
	}
	c.granted = make(chan struct{})
	b.mu.Unlock()
	select {
	case <-c.granted:
	case <-ctx.Done():
	}
	b.mu.Lock()
	if c.pool == nil {
		b.withdraw(c)
		return nil, ctx.Err()
	}
	return c, nil
}

// TryAcquire returns nil where Acquire would wait.
func (b *Budget) TryAcquire(shop string, size int) *Claim {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.ask(shop, size)
	if c.pool == nil {
		b.withdraw(c)
		return nil
	}
	return c
}

// Resize corrects an estimate. It never waits, so a claim that grows may overdraw the budget until it is released.
func (c *Claim) Resize(size int) {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	c.resize(size)
}

// Release ends the claim. It does nothing to one that is nil or has ended.
func (c *Claim) Release() {
	if c == nil {
		return
	}
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	c.resize(0)
	c.pool = nil
}

func (c *Claim) resize(size int) {
	if c.pool != nil {
		*c.pool += size - c.size
		c.account.held += size - c.size
		c.size = size
		c.budget.serve()
	}
}

func (b *Budget) ask(shop string, size int) *Claim {
	a := b.accounts[shop]
	if a == nil {
		a = new(account)
		b.accounts[shop] = a
	}
	c := &Claim{budget: b, account: a, size: size}
	if a.queue = append(a.queue, c); len(a.queue) == 1 {
		b.waiting = append(b.waiting, a)
		b.serve()
	}
	return c
}

func (b *Budget) withdraw(c *Claim) {
	b.dequeue(c.account, slices.Index(c.account.queue, c))
	b.serve()
}

func (b *Budget) dequeue(a *account, i int) {
	if a.queue = slices.Delete(a.queue, i, i+1); len(a.queue) == 0 {
		b.waiting = slices.DeleteFunc(b.waiting, func(other *account) bool { return other == a })
	}
}

// serve grants what fits. Only the reserve lets a claim pass the one whose turn it is, so small claims
// cannot keep a large one out.
func (b *Budget) serve() {
	for {
		if a := b.first(func(*account) bool { return true }); a != nil && b.fitsShared(a) {
			b.grant(a, &b.shared)
		} else if a := b.first(b.fitsReserve); a != nil {
			b.grant(a, &b.reserved)
		} else {
			return
		}
	}
}

func (b *Budget) fitsShared(a *account) bool {
	return b.shared == 0 || b.shared+a.queue[0].size <= b.limits.Shared
}

func (b *Budget) fitsReserve(a *account) bool {
	size := a.queue[0].size
	return a.held+size <= b.limits.Little && b.reserved+size <= b.limits.Reserve
}

// first returns the eligible shop whose turn it is, or nil.
func (b *Budget) first(eligible func(*account) bool) (first *account) {
	for _, a := range b.waiting {
		if eligible(a) && (first == nil || cmp.Or(cmp.Compare(a.held, first.held), cmp.Compare(a.served, first.served)) < 0) {
			first = a
		}
	}
	return first
}

func (b *Budget) grant(a *account, pool *int) {
	c := a.queue[0]
	b.dequeue(a, 0)
	b.grants++
	*pool += c.size
	a.held, a.served, c.pool = a.held+c.size, b.grants, pool
	if c.granted != nil {
		close(c.granted)
	}
}
