package rig

import (
	"net/http"

	"github.com/motlan/motlan/internal/cli/standin"
)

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
