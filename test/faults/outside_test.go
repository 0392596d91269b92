package faults_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/motlan/motlan/internal/cli/standin"
)

// An outsider stands in for an outside service, and keeps the body of each request that it accepts.
type outsider struct {
	URL string

	mu       sync.Mutex
	calls    int
	accepted []string
}

// openOutsider serves one request at a time. A status of 200 counts as accepted.
func openOutsider(t *testing.T, answer func(r *http.Request, body string) (status int, reply string)) *outsider {
	o := &outsider{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		o.mu.Lock()
		defer o.mu.Unlock()
		status, reply := answer(r, string(body))
		if o.calls++; status == http.StatusOK {
			o.accepted = append(o.accepted, string(body))
		}
		if strings.HasPrefix(reply, "{") {
			w.Header().Set("Content-Type", "application/json")
		}
		w.WriteHeader(status)
		fmt.Fprint(w, reply)
	}))
	t.Cleanup(server.Close)
	o.URL = server.URL
	return o
}

func (o *outsider) seen() (calls int, accepted []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.calls, slices.Clone(o.accepted)
}

// quickWaits shortens a destination's backoff and holds.
const quickWaits = "retry: {first: 100ms, max: 200ms}"

// flowsByNote is a layer that gives hoa-my one flow for each list of steps. An order's note names its flow.
func flowsByNote(steps map[string]string) string {
	var names, flows []string
	for name, list := range steps {
		names = append(names, name)
		flows = append(flows, fmt.Sprintf(
			`%s: {on: {source: web, events: [orders/create]}, when: '.note == "%[1]s"', key: .id, steps: [%s]}`, name, list))
	}
	return fmt.Sprintf("{shops: {hoa-my: {flows: [%s]}}, flows: {stock-slip: null, %s}}",
		strings.Join(names, ", "), strings.Join(flows, ", "))
}

func orderNoted(id int64, note string) standin.Webhook {
	order := standin.NewOrder(id)
	order.Note = note
	return order.Created()
}

func destinationLayer(name, fields string, values ...any) string {
	return fmt.Sprintf("shops: {hoa-my: {destinations: {%s: {%s}}}}", name, fmt.Sprintf(fields, values...))
}
