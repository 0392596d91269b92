//go:build chaos

package chaos

import (
	"context"
	"fmt"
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

// A load plays the shops' platforms. It sends each of the market's events until it gets a 200.
type load struct {
	ctx       context.Context
	market    *market
	pos       *pos
	receivers fleet
	places    chan struct{} // one for each event on its way
	sending   sync.WaitGroup

	mu           sync.Mutex
	acknowledged map[string]bool // by the event's id
	answers      map[int]int     // by status; 0 for no answer
}

func newLoad(t *testing.T, m *market, p *pos) *load {
	l := &load{
		ctx: t.Context(), market: m, pos: p, places: make(chan struct{}, senders),
		acknowledged: map[string]bool{}, answers: map[int]int{},
	}
	t.Cleanup(l.sending.Wait)
	return l
}

// flow sends an event at each interval, and catches up after a delay. Once enough are acknowledged it goes on at a
// fifth of the pace, so as not to bury a slow machine. After stop it hurries to that number, and ends each life.
func (l *load) flow(enough int, interval time.Duration) (stop func() (sent func() bool)) {
	var stopping, sent atomic.Bool
	l.sending.Go(func() {
		for due := time.Now(); l.ctx.Err() == nil && (!stopping.Load() || l.events() < enough); due = due.Add(interval) {
			if l.events() >= enough {
				due = due.Add(4 * interval)
			}
			if !stopping.Load() {
				time.Sleep(time.Until(due))
			}
			l.deliver(l.market.next())
		}
	})
	return func() func() bool {
		stopping.Store(true)
		go func() {
			l.sending.Wait()
			for _, e := range l.market.rest() {
				l.deliver(e)
			}
			l.sending.Wait()
			sent.Store(true)
		}()
		return sent.Load
	}
}

// burst sends n events as fast as they are taken.
func (l *load) burst(n int) {
	l.sending.Go(func() {
		for range n {
			l.deliver(l.market.next())
		}
	})
}

// deliver returns once the event is on its way.
func (l *load) deliver(e event) {
	if e.shop == polledShop {
		l.pos.save(e.version)
		return
	}
	l.places <- struct{}{}
	l.sending.Go(func() {
		l.insist(e)
		<-l.places
	})
}

func (l *load) insist(e event) {
	for turn := rand.IntN(copies); l.ctx.Err() == nil && l.send(e, l.receivers[turn%copies]) != http.StatusOK; turn++ {
		time.Sleep(resendAfter)
	}
}

// probe offers a new order to one receiver, and passes on the first answer's status.
func (l *load) probe(receiver *host, answered func(status int)) {
	e := l.market.single(invoicedShops[0])
	l.sending.Go(func() {
		status := l.send(e, receiver)
		answered(status)
		if status != http.StatusOK {
			l.insist(e)
		}
	})
}

func (l *load) send(e event, receiver *host) (status int) {
	address := receiver.hooks.Load()
	if address == nil {
		return 0
	}
	ctx, cancel := context.WithTimeout(l.ctx, platformPatience)
	defer cancel()
	shop := standin.Shop{URL: "http://" + *address + "/hooks/" + e.shop + "/web", Secret: rig.Secret + "-" + e.shop}
	receipt, err := shop.Send(ctx, e.webhook())
	if err != nil {
		receipt.Status = 0 // the answer may have been cut off before the event's id
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers[receipt.Status]++
	if receipt.Status == http.StatusOK {
		l.acknowledged[receipt.Event] = true
	}
	return receipt.Status
}

// events counts the different webhooks that have got a 200.
func (l *load) events() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.acknowledged)
}

func (l *load) summary() string {
	return fmt.Sprintf("%d events, %d exact copies and %d changes to poll; the receivers' answers, by status: %v",
		l.events(), l.answers[http.StatusOK]-l.events(), l.pos.changes, l.answers)
}
