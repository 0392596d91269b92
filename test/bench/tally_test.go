package bench

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheTallySeesWhatACarelessContenderDoes(t *testing.T) {
	for name, c := range map[string]struct {
		writes           map[int]int // by order; 1 for the rest
		resends          float64
		lost, duplicated int
	}{
		"each once":         {},
		"one dropped":       {writes: map[int]int{3: 0}, lost: 1},
		"one written twice": {writes: map[int]int{3: 2}, duplicated: 1},
		"both":              {writes: map[int]int{3: 0, 4: 3}, lost: 1, duplicated: 2},
		"resends passed on": {resends: 0.2, duplicated: 2},
	} {
		t.Run(name, func(t *testing.T) {
			w := openWarehouse(t)
			forwarder := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				var order struct{ ID json.Number }
				assert.NoError(t, json.NewDecoder(r.Body).Decode(&order))
				writes, odd := c.writes[orderNumber(order.ID.String())]
				if !odd {
					writes = 1
				}
				for range writes {
					response, err := http.Post(w.url+"/slips", "application/json", strings.NewReader(`{"order":`+order.ID.String()+`}`))
					if assert.NoError(t, err) {
						assert.NoError(t, response.Body.Close())
					}
				}
			}))
			defer forwarder.Close()

			sent := send(t, load{orders: 10, resends: c.resends}, func(int) string { return forwarder.URL }, &w.books)
			got := w.tally(sent.span)
			assert.Equal(t, 10, got.accepted)
			assert.Equal(t, c.lost, got.lost)
			assert.Equal(t, c.duplicated, got.duplicated)
		})
	}
}

func TestRetryingBlindlyDoublesTheWritesThatGotNoAnswer(t *testing.T) {
	b := &books{opened: time.Now()}
	orders := b.add(plan(load{orders: 1000, faults: true}))
	fates := map[fault]int{}
	for number := range orders.end {
		b.accept(number, time.Now())
		fate := b.write(number)
		if fates[fate]++; fate != none {
			b.write(number)
		}
	}
	require.Equal(t, map[fault]int{none: 920, unavailable: 40, refused: 24, hang: 12, reset: 4}, fates)
	got := b.tally(orders)
	assert.Equal(t, 976, got.written)
	assert.Zero(t, got.lost, "an order that the warehouse refuses is not lost")
	assert.Equal(t, 16, got.duplicated)
}

func TestASummaryHidesNoLoss(t *testing.T) {
	samples := []figures{{perSecond: 9, lost: 1}, {perSecond: 1, lost: 0}, {perSecond: 2, lost: 0}}
	assert.Equal(t, figures{perSecond: 2, lost: 1}, summarise(samples))
}
