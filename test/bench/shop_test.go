package bench

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

const (
	usualConnections = 64
	ackTimeout       = 30 * time.Second // long, so that a slow contender is not measured in a storm of resends
	retryPause       = 500 * time.Millisecond
	mostTries        = 120
)

// A load is the orders of one measurement.
type load struct {
	orders      int
	connections int           // 0: the usual
	gap         time.Duration // between orders; with 0, a connection sends its next as soon as its last is answered
	resends     float64       // the share that is sent twice, at once
	faults      bool          // at the warehouse
	halfway     func()        // called with half of the orders sent, and the last of those not yet answered
}

// A target gives the URL for an order's webhook. It is empty while nothing listens.
type target func(number int) string

// A delivery is a load that has been accepted.
type delivery struct {
	span
	ackP99  time.Duration
	retries int // tries that got no 200
}

type webhook struct {
	number int
	due    time.Time // set at a steady pace, so that waiting for a connection counts
}

// A shop plays the platform for one load.
type shop struct {
	client  *http.Client
	to      target
	books   *books
	retries atomic.Int64
}

// send returns once every order of a load is accepted.
func send(tb testing.TB, l load, to target, books *books) delivery {
	connections := cmp.Or(l.connections, usualConnections)
	s := &shop{to: to, books: books, client: &http.Client{
		Timeout:   ackTimeout,
		Transport: &http.Transport{MaxIdleConnsPerHost: connections, DisableCompression: true},
	}}
	defer s.client.CloseIdleConnections()
	ctx, giveUp := context.WithCancel(tb.Context())
	defer giveUp()

	entries := plan(l)
	numbers, queue, acks := books.add(entries), make(chan webhook), make([][]time.Duration, connections)
	var senders sync.WaitGroup
	for i := range connections {
		senders.Go(func() {
			for hook := range queue {
				took, accepted := s.deliver(ctx, hook)
				if !accepted {
					giveUp()
				}
				acks[i] = append(acks[i], took)
			}
		})
	}
	began := time.Now()
	for i := 0; i < l.orders && ctx.Err() == nil; i++ {
		hook := webhook{number: numbers.first + i}
		if l.gap > 0 {
			hook.due = began.Add(time.Duration(i) * l.gap)
			time.Sleep(time.Until(hook.due))
		}
		queue <- hook
		if entries[i].resent {
			queue <- hook // the next free connection races the first
		}
		if l.halfway != nil && i == l.orders/2 {
			l.halfway()
		}
	}
	close(queue)
	senders.Wait()
	require.NoError(tb, ctx.Err(), "a webhook got no 200 in %d tries", mostTries)
	return delivery{numbers, p99(slices.Concat(acks...)), int(s.retries.Load())}
}

// deliver posts a webhook until it gets a 200, as a platform does.
func (s *shop) deliver(ctx context.Context, hook webhook) (took time.Duration, accepted bool) {
	body := orderBody(hook.number)
	header := standin.Shop{Secret: rig.Secret}.Header(standin.Webhook{Topic: "orders/create", Body: body})
	sent := cmp.Or(hook.due, time.Now())
	for try := 0; try < mostTries && ctx.Err() == nil; try++ {
		if s.post(ctx, s.to(hook.number), header, body) {
			took = time.Since(sent)
			s.books.accept(hook.number, sent)
			return took, true
		}
		s.retries.Add(1)
		time.Sleep(retryPause)
	}
	return 0, false
}

func (s *shop) post(ctx context.Context, url string, header http.Header, body []byte) (accepted bool) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return false
	}
	request.Header = header
	response, err := s.client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // only to keep the connection
	return response.StatusCode == http.StatusOK
}
