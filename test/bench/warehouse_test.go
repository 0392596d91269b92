package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/motlan/motlan/internal/cli/standin"
)

// A warehouse makes a slip of every write that it serves: idempotency keys mean nothing to it. Lookups never
// fail or lag. Unlike standin.Warehouse it keeps no requests, so its millionth order costs what its first did.
type warehouse struct {
	books
	url string
}

func openWarehouse(tb testing.TB) *warehouse {
	exitOnFailure(tb) // every count begins here
	w := &warehouse{books: books{opened: time.Now()}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /slips", w.createSlip)
	routes.HandleFunc("GET /slips", w.findSlips)
	routes.HandleFunc("POST /invoices", func(reply http.ResponseWriter, _ *http.Request) {
		answer(reply, http.StatusCreated, "{}")
	})
	routes.HandleFunc("POST /slow", func(reply http.ResponseWriter, _ *http.Request) {
		time.Sleep(20 * time.Millisecond)
		answer(reply, http.StatusCreated, "{}")
	})
	routes.HandleFunc("POST /broken", func(reply http.ResponseWriter, _ *http.Request) {
		answer(reply, http.StatusInternalServerError, "{}")
	})
	server := httptest.NewServer(routes)
	tb.Cleanup(server.Close)
	w.url = server.URL
	return w
}

func (w *warehouse) createSlip(reply http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the caller died before it had said what it wanted
	}
	var named struct{ Order json.Number } // takes 123 and "123"
	_ = json.Unmarshal(body, &named)      // a write that names no order is a stray
	switch w.write(orderNumber(named.Order.String())) {
	case none:
		answer(reply, http.StatusCreated, slipJSON(named.Order.String()))
	case unavailable:
		answer(reply, http.StatusServiceUnavailable, `{"error":"try again"}`)
	case refused:
		answer(reply, http.StatusBadRequest, `{"error":"unknown sku"}`)
	case hang:
		<-r.Context().Done()
	case reset:
		standin.Reset(&standin.Exchange{Reply: reply})
	}
}

func (w *warehouse) findSlips(reply http.ResponseWriter, r *http.Request) {
	id := r.URL.Query().Get("order")
	slips := strings.Repeat(","+slipJSON(id), w.slips(orderNumber(id)))
	answer(reply, http.StatusOK, `{"slips":[`+strings.TrimPrefix(slips, ",")+`]}`)
}

// orderNumber is negative for an id that is no number.
func orderNumber(id string) int {
	parsed, _ := strconv.Atoi(id)
	return parsed - firstID
}

func slipJSON(id string) string { return fmt.Sprintf(`{"id":"S%s-1","order":"%[1]s"}`, id) }

func answer(reply http.ResponseWriter, status int, body string) {
	reply.Header().Set("Content-Type", "application/json")
	reply.WriteHeader(status)
	fmt.Fprint(reply, body)
}
