package api

import (
	"context"
	"time"
)

// A MonthQuery picks one of a shop's months.
type MonthQuery struct {
	Month string `query:"month" maxLength:"20" doc:"As 2027-03, in the shop's time zone. This month by default"`
}

// A MonthlyReport sums up the orders that arrived at a shop in one month, as they stand now. An order is the runs that
// have one key from one source.
type MonthlyReport struct {
	Shop  string    `json:"shop"`
	Name  string    `json:"name"`
	Month string    `json:"month"`
	From  time.Time `json:"from"`
	To    time.Time `json:"to" doc:"When the next month begins"`
	At    time.Time `json:"at" doc:"When it was made"`

	Orders *MonthOrders `json:"orders,omitempty" doc:"Left out if retention may have removed some of the month's runs"`

	CountedSince time.Time   `json:"counted_since,omitzero" doc:"Set if copies, outages and costs are known only from this time on"`
	Tally        *MonthTally `json:"tally,omitempty" doc:"Left out if they are not known for any of the month"`
	Freshness
}

// OrderCounts splits orders by how they stand. The last is apart from that.
type OrderCounts struct {
	Orders       int `json:"orders"`
	Written      int `json:"written" doc:"Finished in every flow, and done in at least one"`
	Waiting      int `json:"waiting" doc:"On their way"`
	InInbox      int `json:"in_inbox" doc:"Dead, changed or awaiting an approval"`
	Closed       int `json:"closed" doc:"Cancelled, rejected or dismissed"`
	NeededPerson int `json:"needed_person" doc:"Dead or changed, now or earlier"`
}

// MonthOrders is the part of a report that comes from the runs.
type MonthOrders struct {
	OrderCounts
	Resolved              int          `json:"resolved" doc:"Those that needed a person, and that one has dealt with"`
	MedianResolveSeconds  float64      `json:"median_resolve_seconds" doc:"From an order's first stop to the last decision on it"`
	LongestResolveSeconds float64      `json:"longest_resolve_seconds"`
	Days                  []MonthDay   `json:"days" nullable:"false"`
	Flows                 []MonthFlow  `json:"flows" nullable:"false"`
	Causes                []MonthCause `json:"causes" nullable:"false" doc:"Why runs first stopped: the ten commonest"`
	OtherCauses           int          `json:"other_causes,omitempty" doc:"How many more causes there were"`
}

// A MonthDay counts the orders that arrived in one day.
type MonthDay struct {
	Start        time.Time `json:"start"`
	Orders       int       `json:"orders"`
	NeededPerson int       `json:"needed_person"`
}

// A MonthFlow counts the orders by their runs in one flow.
type MonthFlow struct {
	Flow string `json:"flow"`
	Name string `json:"name"`
	OrderCounts
}

// A MonthCause counts the orders that stopped for one reason.
type MonthCause struct {
	Class  string `json:"class"`
	Reason string `json:"reason,omitempty" doc:"One of theirs: the destination's own message, if there is one"`
	Orders int    `json:"orders"`
}

// MonthTally is the part of a report that is counted as it happens.
type MonthTally struct {
	Copies  int           `json:"copies" doc:"Webhooks that repeated an order, and wrote nothing"`
	Outages []MonthOutage `json:"outages" nullable:"false"`
	Costs   []MonthCost   `json:"costs" nullable:"false" doc:"At the shop's own destinations that have a cost. Channels are shared, and left out"`
}

// A MonthOutage is the part, within the month, of a time in which a destination kept failing or asked Motlan to wait.
type MonthOutage struct {
	Destination string    `json:"destination"`
	Name        string    `json:"name"`
	Since       time.Time `json:"since"`
	Seconds     float64   `json:"seconds"`
	Ongoing     bool      `json:"ongoing,omitempty"`
}

// A MonthCost is what was spent at one destination, in the unit of its cost.
type MonthCost struct {
	Destination string  `json:"destination"`
	Name        string  `json:"name"`
	Calls       int     `json:"calls"`
	Money       float64 `json:"money"`
}

// MonthlyReport reads a shop's report.
func (c Client) MonthlyReport(ctx context.Context, shop string, q MonthQuery) (MonthlyReport, error) {
	return get[MonthlyReport](ctx, c, pathOf("shops", shop, "report")+queryOf(q))
}
