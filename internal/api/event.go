package api

import (
	"context"
	"encoding/json"
	"time"
)

// The outcomes of an Event, besides the effects of its findings.
const (
	EventPending  = "pending"
	EventRejected = "rejected"
)

// An Event is a webhook that arrived.
type Event struct {
	ID         string    `json:"id,omitempty" doc:"A rejected request has none"`
	Shop       string    `json:"shop"`
	Source     string    `json:"source"`
	Type       string    `json:"type"`
	ReceivedAt time.Time `json:"received_at"`
	Size       int       `json:"size" doc:"Of the body, in bytes"`
	Outcome    string    `json:"outcome" enum:"pending,started,cancelled,changed,resumed,kept,stale,duplicate,ignored,rejected"`
	Reason     string    `json:"reason,omitempty" doc:"Why it was ignored or rejected"`
	Findings   []Finding `json:"findings" nullable:"false" doc:"In a list: up to 20, and only those that match q"`
	Omitted    int       `json:"omitted,omitempty" doc:"How many findings are not shown"`
}

// A Finding is what one flow made of one record.
type Finding struct {
	Effect string `json:"effect" enum:"started,cancelled,changed,resumed,kept,stale,duplicate,ignored"`
	Flow   string `json:"flow,omitempty" doc:"Left out if no flow takes this type of event"`
	Key    string `json:"key,omitempty"`
	Label  string `json:"label,omitempty"`
	Run    string `json:"run,omitempty"`
	State  string `json:"state,omitempty" doc:"The run's, now"`
	Class  string `json:"class,omitempty"`
	Reason string `json:"reason,omitempty" doc:"Why the record was ignored, or else the run's reason"`
}

// An EventQuery picks events. An empty field picks all.
type EventQuery struct {
	Shop     string `query:"shop" json:"shop,omitempty"`
	Source   string `query:"source" json:"source,omitempty"`
	Q        string `query:"q" json:"q,omitempty" maxLength:"1000" doc:"An event's id, or part of the key or label of one of its records"`
	Rejected bool   `query:"rejected" json:"rejected,omitempty" doc:"List the requests that failed verification instead"`
	Page
}

// An EventList is one page of events.
type EventList struct {
	Events  []Event `json:"events" nullable:"false"`
	Next    string  `json:"next" doc:"The cursor of the next page; empty on the last"`
	Pending int     `json:"pending,omitempty" doc:"Events that the classifier has yet to finish, which q may not find"`
	Freshness
}

// An EventDetail is an event with what it held.
type EventDetail struct {
	Event
	Delivery   string          `json:"delivery,omitempty" doc:"The platform's id for the delivery"`
	Body       json.RawMessage `json:"body,omitempty" doc:"Masked"`
	Unreadable string          `json:"unreadable,omitempty" doc:"Why there is no body to show"`
}

// Reverified counts what became of a source's rejected requests.
type Reverified struct {
	Admitted   int `json:"admitted" doc:"They are events now"`
	Duplicates int `json:"duplicates" doc:"They verified, but are copies of stored events"`
	Rejected   int `json:"rejected" doc:"They still fail, and stay"`
}

// Rerun runs stored events through a flow that did not see them.
type Rerun struct {
	Since  string `json:"since" doc:"An RFC 3339 time, a date in the shop's time zone, or an age such as 3d"`
	DryRun bool   `json:"dry_run,omitempty"`
}

// A RerunResult counts the records of a rerun by what became, or would become, of them.
type RerunResult struct {
	Events    int      `json:"events" doc:"Events read"`
	Count     int      `json:"count" doc:"Runs started, including those that are dead from the start"`
	Keys      []string `json:"keys" nullable:"false" doc:"Of the first 1000 runs started"`
	Dead      int      `json:"dead" doc:"Runs that are dead from the start"`
	Cancelled int      `json:"cancelled" doc:"Orders that were cancelled, whose runs are closed from the start"`
	Existing  int      `json:"existing" doc:"Records that have a run already"`
	Ignored   int      `json:"ignored" doc:"Records that may not start a run"`
}

// Events lists one page of events.
func (c Client) Events(ctx context.Context, q EventQuery) (EventList, error) {
	if q.Q != "" { // it may name a buyer
		return post[EventList](ctx, c, "/events/search", q)
	}
	return get[EventList](ctx, c, "/events"+queryOf(q))
}

// Event reads one event.
func (c Client) Event(ctx context.Context, id string) (EventDetail, error) {
	return get[EventDetail](ctx, c, pathOf("events", id))
}

// Reverify admits the rejected requests that a source's present secrets verify.
func (c Client) Reverify(ctx context.Context, shop, source string) (Reverified, error) {
	return post[Reverified](ctx, c, pathOf("shops", shop, "sources", source, "reverify"), Remark{})
}

// Rerun runs stored events through a flow.
func (c Client) Rerun(ctx context.Context, shop, flow string, r Rerun) (RerunResult, error) {
	return post[RerunResult](ctx, c, pathOf("shops", shop, "flows", flow, "rerun"), r)
}
