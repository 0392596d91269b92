package rig

import (
	"io"
	"net/http"
	"strings"

	"github.com/motlan/motlan/internal/cli/standin"
)

// Reply answers, and writes nothing. It takes headers as "Name: value".
func Reply(status int, body string, headers ...string) standin.Fault {
	return func(x *standin.Exchange) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			x.Reply.Header().Set(name, value)
		}
		x.Reply.WriteHeader(status)
		_, _ = io.WriteString(x.Reply, body)
	}
}

// Throttle answers 429 with this Retry-After.
func Throttle(retryAfter string) standin.Fault {
	return func(x *standin.Exchange) {
		x.Reply.Header().Set("Retry-After", retryAfter)
		standin.Status(http.StatusTooManyRequests)(x)
	}
}

// Hang does not answer until the caller gives up.
func Hang(x *standin.Exchange) { <-x.Gone }

// HonourKeys makes a warehouse answer a write with a known Idempotency-Key with the slip that the key first made.
func HonourKeys(w *standin.Warehouse) {
	slips := map[string]standin.Slip{}
	w.SetGuard(func(r standin.Request, add func() standin.Slip) standin.Slip {
		key := r.Header.Get("Idempotency-Key")
		if _, known := slips[key]; !known || key == "" {
			slips[key] = add()
		}
		return slips[key]
	})
}

// TotalSlips counts the slips in all of a warehouse's books.
func TotalSlips(w *standin.Warehouse) int { return len(w.Slips("", "")) }

// Posts counts the requests that asked for an order's slip, served or not.
func Posts(w *standin.Warehouse, book, order string) (n int) {
	for _, r := range w.Requests() {
		if r.Method == http.MethodPost && r.Book == book && r.Order == order {
			n++
		}
	}
	return n
}
