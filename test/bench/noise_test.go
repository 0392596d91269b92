package bench

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/test/internal/rig"
)

const (
	noisyShop = `
intake: 100000/s
sources: {web: {platform: token, secrets: ["${SECRET}"], records: ".rows[]"}}
destinations: {own: {type: http, url: "${WAREHOUSE}"}}
flows: [noise]
`
	noiseFlow = `flows: {noise: {on: {source: web}, key: .id, steps: [{name: write, to: own, path: /slips, body: {order: .id}}]}}`
	// sharedKho makes the quiet shop's warehouse a channel.
	sharedKho = `
channels: {kho: {type: http, url: "${COUNTING_WAREHOUSE}"}}
shops: {quiet: {destinations: null}}
`
)

// A noise is one way in which shops crowd their neighbour.
type noise struct {
	name   string
	shops  int // 0: one
	layers []string
	gap    time.Duration // between the quiet shop's orders; 0: quietGap
	// start returns once the noise is at its height. lasts then says whether it still goes on.
	start func(*street) (lasts func() bool)
}

func noises() []noise {
	rule := func(check string) string {
		return fmt.Sprintf("flows: {noise: {rules: [{check: %q, message: refused}]}}", check)
	}
	atChannel := func(path string) []string {
		return []string{sharedKho, "flows: {noise: {steps: [{name: write, to: kho, path: " + path + "}]}}"}
	}
	return []noise{
		{name: "dead", start: func(s *street) func() bool {
			s.site.Warehouse.Refuse()
			return s.queueJobs(1, 5000)
		}},
		{name: "hanging", start: func(s *street) func() bool {
			s.site.Warehouse.Follow(standin.Always(rig.Hang))
			return s.queueJobs(1, 5000)
		}},
		{name: "slow-rule", layers: []string{rule("reduce range(300000) as $i (0; . + 1) > 0")}, start: func(s *street) func() bool {
			return s.sendBatches(0, 600, 1)
		}},
		{name: "batches", start: func(s *street) func() bool { return s.sendBatches(0, 400, 200) }},
		{name: "dead-letters", layers: []string{rule(".id < 0")}, start: deadLetters},
		{
			// The channel makes 400 calls a second for 51 shops. One that asks for more than its 8 is no longer quiet.
			name: "busy-channel", shops: 50, layers: atChannel("/slow"), gap: 200 * time.Millisecond,
			start: func(s *street) func() bool { return s.queueJobs(50, 200) },
		},
		{name: "failing-at-channel", layers: atChannel("/broken"), start: func(s *street) func() bool {
			s.queueJobs(1, 200)
			return func() bool { return strings.Contains(s.site.Get("/status"), `"breaker"`) }
		}},
		{name: "waiting-senders", start: waitingSenders},
		{name: "bodies", start: unfinishedBodies},
	}
}

func rows(first, n int) string {
	var body strings.Builder
	for id := first; id < first+n; id++ {
		fmt.Fprintf(&body, `,{"id":%d}`, id)
	}
	return `{"rows":[` + body.String()[1:] + `]}`
}

// sendBatches lasts while some are not classified.
func (s *street) sendBatches(shop, batches, records int) (lasts func() bool) {
	for batch := range batches {
		s.mustPost(slug(shop)+"/web", rows(batch*records, records))
	}
	return func() bool { return s.unanswered(bus.Events, bus.Classifier) > 1 }
}

func (s *street) unanswered(stream, durable string) int {
	consumer, err := s.site.JetStream().Consumer(s.Context(), stream, durable)
	require.NoError(s, err)
	return int(consumer.CachedInfo().NumPending) + consumer.CachedInfo().NumAckPending
}

// queueJobs gives so many shops a backlog each, and lasts while a tenth of it is left.
func (s *street) queueJobs(shops, jobs int) (lasts func() bool) {
	for shop := range shops {
		s.sendBatches(shop, jobs/200, 200)
	}
	s.site.AwaitClassified()
	return func() bool { return sandbox.Jobs(s.Context(), s.site.JetStream()) > shops*jobs/10 }
}

func deadLetters(s *street) (lasts func() bool) {
	s.sendBatches(0, 100, 200)
	s.site.AwaitClassified()
	s.timed("notice-ms", func() {
		s.mustPost("quiet/script", `{"id":0}`)
		s.site.Await("the quiet shop's notice", func() bool { return s.site.Channel.Received("dead_letter", "no id") })
	})
	return func() bool { return s.unanswered(bus.DeadLetters, "watchdog") > 1 }
}

func waitingSenders(s *street) (lasts func() bool) {
	const places, senders = 256, 300
	s.site.Warehouse.Refuse()
	answered := new(atomic.Int32)
	for id := range senders {
		go func() {
			s.post(slug(0)+"/web?wait=1m", rows(id, 1))
			answered.Add(1)
		}()
	}
	s.site.Await("every place to be taken", func() bool { return answered.Load() >= senders-places })
	s.timed("wait-ms", func() { require.Contains(s, s.mustPost("quiet/script?wait=10s", `{"id":1}`), `"ended":true`) })
	return func() bool { return answered.Load() == senders-places }
}

func unfinishedBodies(s *street) (lasts func() bool) {
	const request = "POST /hooks/%s/web HTTP/1.1\r\nHost: motlan\r\nContent-Length: %d\r\n\r\n%s"
	for _, part := range []struct{ count, size int }{{20, 1 << 20}, {400, 60 << 10}, {40, 1}} {
		for range part.count {
			conn, err := net.Dial("tcp", s.process.Hooks)
			require.NoError(s, err)
			s.Cleanup(func() { _ = conn.Close() })
			_, _ = fmt.Fprintf(conn, request, slug(0), part.size+1, strings.Repeat(" ", part.size)) // the last are turned away
		}
	}
	full := func() bool {
		status, _ := s.post(slug(0)+"/web", rows(0, 1)+strings.Repeat(" ", 60<<10))
		return status == http.StatusServiceUnavailable
	}
	s.site.Await("the room for bodies to be taken", full)
	return full
}
