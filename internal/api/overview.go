package api

import (
	"context"
	"time"
)

// An InboxQuery picks runs that need a person. An empty field picks all.
type InboxQuery struct {
	Shop   string `query:"shop"`
	Flow   string `query:"flow"`
	Class  string `query:"class" doc:"A class of dead run, approval or changed"`
	Cursor string `query:"cursor" maxLength:"1000" doc:"A cause's next, given with its shop, flow and class"`
}

// An Inbox is the runs that need a person, each under one cause. The cause with the oldest run comes first.
type Inbox struct {
	Troubles []Trouble `json:"troubles" nullable:"false" doc:"The worst first. Left empty if a flow or a class is asked for"`
	Causes   []Cause   `json:"causes" nullable:"false"`
	Freshness
}

// A Cause is the runs of one class in one flow of one shop.
type Cause struct {
	Shop  string    `json:"shop"`
	Flow  string    `json:"flow"`
	Class string    `json:"class" doc:"That of a dead run, else approval, else changed"`
	Count int       `json:"count"`
	Since time.Time `json:"since" doc:"When the oldest was opened"`
	Runs  []Run     `json:"runs" nullable:"false" doc:"The oldest; an inbox lists about 50 in all"`
	Next  string    `json:"next" doc:"The cursor of those after them"`
}

// An ActivityQuery picks one shop. An empty Shop picks all.
type ActivityQuery struct {
	Shop      string `query:"shop"`
	OnlyHours bool   `query:"only_hours" doc:"Leave the sources out"`
}

// Activity is what has come in lately.
type Activity struct {
	Hours   []Hour  `json:"hours" nullable:"false" doc:"Of the last 31 days, those in which a run was opened"`
	Sources []Heard `json:"sources" nullable:"false"`
}

// An Hour counts the runs opened in one hour of UTC.
type Hour struct {
	Start  time.Time `json:"start"`
	Runs   int       `json:"runs"`
	Manual int       `json:"manual" doc:"Those of them that needed a person"`
}

// Heard says when a source last sent an event.
type Heard struct {
	Shop        string    `json:"shop"`
	Source      string    `json:"source"`
	Platform    string    `json:"platform"`
	LastEventAt time.Time `json:"last_event_at,omitzero"`
}

// Inbox groups the runs that need a person.
func (c Client) Inbox(ctx context.Context, q InboxQuery) (Inbox, error) {
	return get[Inbox](ctx, c, "/inbox"+queryOf(q))
}

// Activity reads what has come in lately.
func (c Client) Activity(ctx context.Context, q ActivityQuery) (Activity, error) {
	return get[Activity](ctx, c, "/activity"+queryOf(q))
}
