package api

import (
	"encoding/json"
	"time"
)

// An Exchange is what an attempt's last call sent, and what came back. It is masked, and never has a header or a secret.
type Exchange struct {
	Method      string          `json:"method" doc:"An HTTP method, SQL or SMTP"`
	Path        string          `json:"path,omitempty" doc:"What the step adds to the destination's url, unescaped"`
	Request     json.RawMessage `json:"request,omitempty" doc:"JSON as it is, a form as an object, and any other body as a string"`
	Reply       json.RawMessage `json:"reply,omitempty" doc:"For a lookup, the item that it found. For a model, its answer"`
	RequestSize int             `json:"request_size,omitempty" doc:"In bytes, if request is only the beginning"`
	ReplySize   int             `json:"reply_size,omitempty" doc:"Likewise"`
	DurationMs  int             `json:"duration_ms,omitempty" doc:"Left out if the writer stopped during the call"`
}

// A Line is one of an order's items. What is masked or missing is left out.
type Line struct {
	SKU      string `json:"sku,omitempty"`
	Title    string `json:"title,omitempty"`
	Quantity string `json:"quantity,omitempty" doc:"A decimal number"`
	Price    string `json:"price,omitempty" doc:"A decimal number"`
}

// Context is what helps a person with a run. The answer to a decision leaves it out.
type Context struct {
	Related   []Run      `json:"related,omitempty" doc:"The order's runs in the shop's other flows"`
	Shut      []Shut     `json:"shut,omitempty" doc:"Why the destination of its next call is not open"`
	GivesUpAt time.Time  `json:"gives_up_at,omitzero" doc:"When it will have waited max_wait for that call. A pause does not count"`
	Suspects  [][]string `json:"suspects,omitempty" doc:"Of a dead run: the paths in record that its refusal points at, with a list's positions from 0"`
	Read      [][]string `json:"read,omitempty" doc:"Of a dead run: the first 200 other paths that the flow reads"`
}

// What became of a search by buyer.
const (
	BuyerRecorded = "recorded"
	BuyerRefused  = "refused"
)
