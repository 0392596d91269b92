//go:build chaos

package chaos

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/motlan/motlan/internal/cli/standin"
)

// A version is an order as it stood at one time.
type version struct {
	standin.Order
	OnCredit bool   `json:"on_credit"`
	Status   string `json:"financial_status"`
}

// An event tells of a version.
type event struct {
	shop, topic string
	version
	// padding follows the body, so that the receiver cannot take a repeat for a copy.
	padding string
}

func (e event) webhook() standin.Webhook {
	body, _ := json.Marshal(e.version) // text and numbers cannot fail
	return standin.Webhook{Topic: e.topic, Body: append(body, e.padding...)}
}

// A life is all that happens to one order.
type life struct {
	shop   shop
	newest version
	// unsent is in the order of sending.
	unsent []event
}

// The warehouse refuses some orders' slips, and the clerk rejects some of those on credit. An order's number decides.
func isRefused(order string) bool  { return number(order)%50 == 7 }
func isRejected(order string) bool { return number(order)%3 == 0 }

func number(order string) int {
	n, _ := strconv.Atoi(order) // 0 for a request that names no order
	return n
}

// newOrder is a life in which nothing follows the order.
func newOrder(s shop, id int) *life {
	l := &life{shop: s, newest: version{Order: standin.NewOrder(int64(id)), Status: "pending"}}
	l.tell("orders/create")
	return l
}

// newLife edits an order, and may then have it paid and cancelled. No line comes back and no cancellation is lifted,
// since Motlan leaves both to a person.
func newLife(s shop, id int, dice *rand.Rand) *life {
	l := &life{shop: s, newest: version{Order: standin.NewOrder(int64(id)), Status: "pending"}}
	v, lines := &l.newest, 0
	addLine := func() {
		lines++
		v.Items = append(v.Items, standin.Item{SKU: fmt.Sprint("KEM-", lines), Quantity: 1 + dice.IntN(3)})
	}
	for range dice.IntN(2) {
		addLine()
	}
	v.OnCredit = s.flow == "stocked" && dice.IntN(8) == 0
	l.tell("orders/create")
	for range dice.IntN(4) {
		switch i, edit := dice.IntN(len(v.Items)), dice.IntN(4); {
		case edit == 0:
			addLine()
		case edit == 1 && len(v.Items) > 1:
			v.Items = slices.Delete(v.Items, i, i+1)
		default:
			v.Items[i].Quantity = 1 + dice.IntN(3) // which may undo an earlier edit, or change nothing
		}
		l.tell("orders/updated")
	}
	if dice.IntN(10) > 0 {
		v.Status = "paid"
		l.tell("orders/paid")
	}
	if dice.IntN(8) == 0 {
		v.CancelledAt = "2026-01-05T04:00:00Z"
		l.tell("orders/cancelled")
	}
	return l
}

// tell adds the event of the order as it stands.
func (l *life) tell(topic string) {
	l.newest.UpdatedAt = time.Date(2026, 1, 5, 3, 0, len(l.unsent), 0, time.UTC).Format(time.RFC3339)
	e := event{shop: l.shop.name, topic: topic, version: l.newest}
	e.Items = slices.Clone(e.Items)
	l.unsent = append(l.unsent, e)
}

// disorder repeats one event in five, and shuffles one life in three, but for so many first events.
func (l *life) disorder(dice *rand.Rand, fixed int) {
	for _, e := range l.unsent {
		if lot := dice.IntN(10); lot < 2 {
			e.padding = " "[:lot]
			l.unsent = append(l.unsent, e)
		}
	}
	if rest := l.unsent[fixed:]; dice.IntN(3) == 0 {
		dice.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
	}
}

// due is what a step's book must hold for the order in the end, by SKU.
func (l *life) due(step string) map[string]int {
	v := l.newest
	withdrawn := v.CancelledAt != "" || v.OnCredit && isRejected(v.Key())
	if unpaid := l.shop.flow == "stocked" && step == "invoice" && v.Status != "paid"; withdrawn || unpaid || step == "label" {
		return nil
	}
	return total(v.Items)
}

// total adds up items by SKU, and leaves out what comes to nothing.
func total(items []standin.Item) map[string]int {
	sums := map[string]int{}
	for _, item := range items {
		if sums[item.SKU] += item.Quantity; sums[item.SKU] == 0 {
			delete(sums, item.SKU)
		}
	}
	return sums
}
