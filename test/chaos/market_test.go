//go:build chaos

package chaos

import (
	"math/rand/v2"
	"slices"
	"sync"
)

// openLives is how many lives take turns. An order's next event comes about that many events after its last.
const openLives = 100

// A market makes the shops' orders, and mixes their events.
type market struct {
	mu      sync.Mutex
	dice    *rand.Rand
	edition edition
	sellers []shop // each as often as its share
	orders  map[string]*life
	// open lives have events to send. Those of the late ones wait for the end of a round.
	open, late []*life
}

func newMarket() *market {
	return &market{dice: rand.New(rand.NewPCG(*seed, 2)), orders: map[string]*life{}}
}

// follow gives orders to the shops of an edition.
func (m *market) follow(e edition) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.edition, m.sellers = e, nil
	for _, s := range e.shops() {
		m.sellers = append(m.sellers, slices.Repeat([]shop{s}, s.share)...)
	}
}

// next takes the next event of any open life.
func (m *market) next() event {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.open) < openLives {
		l := m.add(newLife(pick(m.dice, m.sellers), len(m.orders)+1, m.dice))
		if m.open = append(m.open, l); m.edition == newOrdersOnly {
			l.disorder(m.dice, 1)
		} else {
			l.disorder(m.dice, 0)
		}
	}
	i := m.dice.IntN(len(m.open))
	l := m.open[i]
	e := l.unsent[0]
	// The release of format 1 would ignore an edit. That of a refused order is to find it in the inbox.
	isLate := m.edition == newOrdersOnly || isRefused(e.Key()) || m.dice.IntN(20) == 0
	if l.unsent = l.unsent[1:]; len(l.unsent) == 0 || isLate {
		m.open = slices.Delete(m.open, i, i+1)
	}
	if len(l.unsent) > 0 && isLate {
		m.late = append(m.late, l)
	}
	return e
}

// releaseLate lets the late lives go on.
func (m *market) releaseLate() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.open, m.late = append(m.open, m.late...), nil
}

// rest takes every event that is left.
func (m *market) rest() (events []event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, l := range slices.Concat(m.late, m.open) {
		events, l.unsent = append(events, l.unsent...), nil
	}
	m.open, m.late = nil, nil
	return events
}

// single makes an order that has only one event.
func (m *market) single(shop string) event {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.add(newOrder(shopNamed(shop), len(m.orders)+1)).unsent[0]
}

func (m *market) add(l *life) *life {
	m.orders[l.newest.Key()] = l
	return l
}
