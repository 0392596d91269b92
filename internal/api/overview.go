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
	Cause  string `query:"cause" maxLength:"200" doc:"One of the answer's"`
	Cursor string `query:"cursor" maxLength:"1000" doc:"A cause's next, given with its shop, flow, class and cause"`
}

// An Inbox is the runs that need a person, each under one cause. The cause with the oldest run comes first.
type Inbox struct {
	Troubles []Trouble `json:"troubles" nullable:"false" doc:"The worst first. Left empty if a flow or a class is asked for"`
	Causes   []Cause   `json:"causes" nullable:"false"`
	Freshness
}

// A Cause is the runs of one flow of one shop that have one class and, if they are dead, one step and reason.
type Cause struct {
	Shop        string    `json:"shop"`
	Flow        string    `json:"flow"`
	Class       string    `json:"class" doc:"That of a dead run, else approval, else changed"`
	Cause       string    `json:"cause,omitempty" doc:"Picks these runs in a list or a bulk decision. Left out for unknown, approval and changed"`
	Reason      string    `json:"reason,omitempty" doc:"The oldest run's. The others' may differ in words that have a digit"`
	Said        string    `json:"said,omitempty" doc:"The destination's own message in that"`
	DiedCalling string    `json:"died_calling,omitempty"`
	Mixed       bool      `json:"mixed,omitempty" doc:"It has every reason but the five commonest"`
	Count       int       `json:"count"`
	Shops       int       `json:"shops,omitempty" doc:"For an admin: how many shops have this class and cause, if several do"`
	InAllShops  int       `json:"in_all_shops,omitempty" doc:"And how many runs they have with it"`
	Since       time.Time `json:"since" doc:"When the oldest was opened"`
	Runs        []Run     `json:"runs" nullable:"false" doc:"The oldest; an inbox lists about 50 in all"`
	Next        string    `json:"next" doc:"The cursor of those after them"`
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
	Start        time.Time `json:"start"`
	Runs         int       `json:"runs"`
	Manual       int       `json:"manual" doc:"Those of them that needed a person"`
	Orders       int       `json:"orders" doc:"The orders whose first run was opened in it"`
	ManualOrders int       `json:"manual_orders" doc:"Those of them that needed a person"`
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
