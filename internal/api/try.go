package api

import (
	"context"
	"encoding/json"
)

// Try asks what a flow would do with a stored event.
type Try struct {
	Flow string `json:"flow"`
	Shop string `json:"shop,omitempty" doc:"In place of the event's shop"`
	Type string `json:"type,omitempty" doc:"In place of the event's type"`
}

// Tried is the answer to a Try.
type Tried struct {
	Result json.RawMessage `json:"result" doc:"What motlan try --json prints, masked"`
}

// Try applies a flow of the config on the server's disk to a stored event, and sends nothing.
func (c Client) Try(ctx context.Context, event string, t Try) (Tried, error) {
	return post[Tried](ctx, c, pathOf("events", event, "try"), t)
}
