package pages

import (
	"encoding/json"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
)

// openLines is how many of an order's items show before the visitor asks for the rest.
const openLines = 3

// FirstLines lists the items that show at once.
func (s runPage) FirstLines() []api.Line { return s.Lines[:min(len(s.Lines), openLines)] }

// OtherLines lists the rest.
func (s runPage) OtherLines() []api.Line { return s.Lines[min(len(s.Lines), openLines):] }

// plainText is a JSON string without its quotes, and any other JSON as it is.
func plainText(data json.RawMessage) string {
	if text, isText := flow.Stored(string(data)).(string); isText {
		return text
	}
	return string(data)
}

// lastCall is the newest attempt that has an exchange, or nil.
func lastCall(attempts []api.Attempt) *api.Attempt {
	for i := len(attempts) - 1; i >= 0; i-- {
		if attempts[i].Exchange != nil {
			return &attempts[i]
		}
	}
	return nil
}
