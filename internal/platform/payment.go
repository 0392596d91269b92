package platform

import (
	"strings"

	"github.com/motlan/motlan/internal/config"
)

// A payment gateway signs its failures too, so the event's name says which it is.
const (
	paidEvent   = config.PaidEvent
	failedEvent = "failed"
)

var paymentEvents = []string{paidEvent, failedEvent}

func paymentEvent(paid bool) string {
	if paid {
		return paidEvent
	}
	return failedEvent
}

// joinFields writes an object's fields as name=value&name=value, with nothing escaped.
func joinFields(names []string, text func(name string) string) []byte {
	pairs := make([]string, len(names))
	for i, name := range names {
		pairs[i] = name + "=" + text(name)
	}
	return []byte(strings.Join(pairs, "&"))
}
