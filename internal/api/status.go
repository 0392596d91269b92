package api

import (
	"context"
	"time"
)

// Status is the state of the whole installation.
type Status struct {
	Figures
	Shops    []ShopStatus `json:"shops" nullable:"false"`
	Troubles []Trouble    `json:"troubles,omitempty" doc:"Those of the whole installation"`
	Freshness
}

// Figures sum up a set of runs.
type Figures struct {
	Runs               map[string]int `json:"runs" doc:"A count for every state"`
	ManualRate         float64        `json:"manual_rate" doc:"The share of the last 24 hours' runs that needed a person"`
	LongestWaitSeconds float64        `json:"longest_wait_seconds" doc:"How long the oldest unfinished step has waited"`
	AwaitingPerson     int            `json:"awaiting_person" doc:"Runs in the inbox: dead, awaiting approval, or changed"`
}

// ShopStatus is the state of one shop.
type ShopStatus struct {
	Shop string `json:"shop"`
	Figures
	Destinations []DestinationStatus `json:"destinations" nullable:"false"`
	Troubles     []Trouble           `json:"troubles" nullable:"false" doc:"The worst first"`
	OrdersToday  int                 `json:"orders_today" doc:"Since the shop's midnight. Runs with one key are one order"`
	Waiting      int                 `json:"waiting" doc:"Runs that are queued or backing off"`
	LastHeard    time.Time           `json:"last_heard,omitzero" doc:"When its newest event that is still kept arrived"`
	Paused       bool                `json:"paused,omitempty" doc:"The whole shop is"`
	Removed      bool                `json:"removed,omitempty" doc:"It is no longer in the config, and has left runs"`
}

// DestinationStatus is the state of a destination that a shop's steps call.
type DestinationStatus struct {
	Name               string  `json:"name"`
	Shared             bool    `json:"shared,omitempty" doc:"A channel: its gate and its spending are those of all shops"`
	Open               bool    `json:"open"`
	Shut               []Shut  `json:"shut" nullable:"false" doc:"Why it is not open"`
	Waiting            int     `json:"waiting" doc:"Runs that are queued or backing off"`
	Running            int     `json:"running"`
	LongestWaitSeconds float64 `json:"longest_wait_seconds"`
	AwaitingPerson     int     `json:"awaiting_person" doc:"Runs that died calling it"`
	CallsToday         int     `json:"calls_today"`
	CostToday          float64 `json:"cost_today"`
	BudgetCalls        int     `json:"budget_calls,omitempty"`
	BudgetMoney        float64 `json:"budget_money,omitempty"`
}

// Shut is one reason for a destination's gate to be shut.
type Shut struct {
	Kind  string    `json:"kind" enum:"pause,hold,breaker,budget"`
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero" doc:"Left out for a pause; for the breaker, its next probe"`
	By    string    `json:"by,omitempty"`
	Note  string    `json:"note,omitempty"`
}

// Status reads the state of the installation.
func (c Client) Status(ctx context.Context) (Status, error) { return get[Status](ctx, c, "/status") }

// A StatusQuery picks one shop. An empty Shop picks all.
type StatusQuery struct {
	Shop string `query:"shop"`
}

// StatusOf is Status for some of the installation.
func (c Client) StatusOf(ctx context.Context, q StatusQuery) (Status, error) {
	return get[Status](ctx, c, "/status"+queryOf(q))
}

// Pause stops the calls to a destination.
func (c Client) Pause(ctx context.Context, shop, destination string, p Remark) (DestinationStatus, error) {
	return post[DestinationStatus](ctx, c, pathOf("shops", shop, "destinations", destination, "pause"), p)
}

// Resume ends a pause.
func (c Client) Resume(ctx context.Context, shop, destination string) (DestinationStatus, error) {
	return post[DestinationStatus](ctx, c, pathOf("shops", shop, "destinations", destination, "resume"), Remark{})
}

// ResumeAll asks for every pause to end.
type ResumeAll struct {
	Remark
	GapChecked bool `json:"gap_checked,omitempty" doc:"Also end the last restore's doubt about new runs"`
}

// Resumed is the answer to ResumeAll.
type Resumed struct {
	Resumed    []ShopDestination `json:"resumed" nullable:"false" doc:"The destinations that were paused"`
	GapChecked bool              `json:"gap_checked" doc:"It was asked for, and there has been a restore"`
	Moving     []string          `json:"moving,omitempty" doc:"The shops that stay paused, since they are being moved"`
}

// ShopDestination names a destination, or a channel that a shop's steps call.
type ShopDestination struct {
	Shop        string `json:"shop"`
	Destination string `json:"destination"`
}

// ResumeAll ends every pause.
func (c Client) ResumeAll(ctx context.Context, request ResumeAll) (Resumed, error) {
	return post[Resumed](ctx, c, "/resume", request)
}

// Reload reads the config again.
type Reload struct {
	Force bool `json:"force,omitempty" doc:"Accept a rename or a changed key, forgetting what was done under the old one, or the removal of a shop with unfinished runs"`
}

// Reloaded says that the config was put in force.
type Reloaded struct {
	Shops            int            `json:"shops"`
	Flows            int            `json:"flows"`
	Config           string         `json:"config" doc:"Its id, which runs and the history give"`
	Changes          []ConfigChange `json:"changes" nullable:"false"`
	UsersWithoutShop []string       `json:"users_without_shop,omitempty" doc:"Enabled users, none of whose shops is in the config"`
	Lagging          []string       `json:"lagging,omitempty" doc:"The processes that still have the old config: they are cut off, or have refused theirs."`
}

// Reload makes every process read its config again.
func (c Client) Reload(ctx context.Context, r Reload) (Reloaded, error) {
	return post[Reloaded](ctx, c, "/reload", r)
}
