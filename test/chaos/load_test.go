//go:build chaos

package chaos

import (
	"context"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

const (
	senders = 64
	// platformPatience is how long a platform waits for an answer.
	platformPatience = 5 * time.Second
	resendAfter      = 200 * time.Millisecond
)

// A load plays the shops' platform. It sends each order until it gets a 200, and some of them again after that.
type load struct {
	ctx       context.Context
	seed      uint64
	receivers fleet
	lateOpen  atomic.Bool
	last      atomic.Int64 // the newest order's id
	sending   sync.WaitGroup

	mu           sync.Mutex
	acknowledged map[string]string // each order's shop
	answers      map[int]int       // by status; 0 for no answer
}

func newLoad(t *testing.T, seed uint64, receivers fleet) *load {
	l := &load{ctx: t.Context(), seed: seed, receivers: receivers, acknowledged: map[string]string{}, answers: map[int]int{}}
	t.Cleanup(l.sending.Wait)
	return l
}

// A sale is one order of one shop.
type sale struct {
	shop  string
	order standin.Order
	dice  *rand.Rand
}

// flow sends an order at each interval, and catches up after a delay. Once it has sent enough it goes on at a
// fifth of the pace, so as not to bury a slow machine, until it may stop.
func (l *load) flow(enough int, interval time.Duration, mayStop *atomic.Bool) {
	began := time.Now()
	var turns atomic.Int64
	for range senders {
		l.sending.Go(func() {
			for l.ctx.Err() == nil {
				turn := turns.Add(1)
				due := began.Add(time.Duration(turn+4*max(turn-int64(enough), 0)) * interval)
				for !mayStop.Load() && time.Now().Before(due) && l.ctx.Err() == nil {
					time.Sleep(min(time.Until(due), resendAfter))
				}
				if mayStop.Load() && l.last.Load() >= int64(enough) {
					return
				}
				l.deliver(l.sell())
			}
		})
	}
}

func (l *load) sell() sale {
	id := l.last.Add(1)
	s := sale{guardedShops[int(id)%len(guardedShops)], standin.NewOrder(id), rand.New(rand.NewPCG(l.seed, uint64(id)))}
	if lot := s.dice.IntN(20); lot == 0 {
		s.shop = bareShop
	} else if lot == 1 && l.lateOpen.Load() {
		s.shop = lateShop
	}
	return s
}

func (l *load) deliver(s sale) {
	lot := s.dice.IntN(10)
	l.insist(s)
	if lot == 0 {
		s.order.Note = "edited" // another event with the same key, which only the ledger can stop
	}
	if lot < 2 {
		l.insist(s)
	}
}

func (l *load) insist(s sale) {
	for turn := s.dice.IntN(copies); l.ctx.Err() == nil; turn++ {
		if l.send(s, l.receivers[turn%copies]) == http.StatusOK {
			return
		}
		time.Sleep(resendAfter)
	}
}

// probe offers a new order to one receiver, and passes on the first answer's status.
func (l *load) probe(receiver *host, answered func(status int)) {
	s := l.sell()
	l.sending.Go(func() {
		status := l.send(s, receiver)
		answered(status)
		if status != http.StatusOK {
			l.insist(s)
		}
	})
}

func (l *load) send(s sale, receiver *host) (status int) {
	address := receiver.hooks.Load()
	if address == nil {
		return 0
	}
	ctx, cancel := context.WithTimeout(l.ctx, platformPatience)
	defer cancel()
	shop := standin.Shop{URL: "http://" + *address + "/hooks/" + s.shop + "/web", Secret: rig.Secret}
	receipt, _ := shop.Send(ctx, s.order.Created())
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers[receipt.Status]++
	if receipt.Status == http.StatusOK {
		l.acknowledged[s.order.Key()] = s.shop
	}
	return receipt.Status
}
