package platform

import (
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

// orderStatusEvent is a marketplace's notice that an order has changed. Its other pushes are named by their numbers.
const orderStatusEvent = "order_status"

// A pushKinds says which field of a push holds the number of its kind, and which number is orderStatusEvent.
type pushKinds struct{ field, orderStatus string }

func (k pushKinds) nameOf(body any) string {
	if number := textAt(body, k.field); number != k.orderStatus {
		return number
	}
	return orderStatusEvent
}

// split lets a flow list orderStatusEvent by its number too.
func (k pushKinds) split(_ *config.Source, eventType string, body any) ([]Record, error) {
	record := Record{Type: eventType, Value: body}
	if eventType == orderStatusEvent {
		record.Alias = k.orderStatus
	}
	return []Record{record}, nil
}

// preset takes the paths of an order's id and status. TikTok Shop is seen to spell the status in two ways.
func (k pushKinds) preset(id, status string) *config.Preset {
	names := []string{orderStatusEvent, k.orderStatus}
	return &config.Preset{
		Events: names, Edits: names, IDs: []string{id}, Version: expr.MustCompile(".data.update_time"),
		CancelWhen: expr.MustCompile(status + ` == "CANCELLED" or ` + status + ` == "CANCEL"`), CancelWord: "CANCEL",
	}
}

func bareAuthorization(_ *config.Source, r Request) []string {
	return []string{strings.ToLower(strings.TrimSpace(r.Header.Get("Authorization")))}
}
