package api

import (
	"context"
	"encoding/json"
	"time"
)

// PlanRequest says which stored events a Plan is to read.
type PlanRequest struct {
	Since string `json:"since,omitempty" maxLength:"100" doc:"An age such as 7d, which is the default, or a date or time"`
	Shop  string `json:"shop,omitempty" maxLength:"100" doc:"By default, every shop"`
}

// A Plan compares the config on disk with the running one.
type Plan struct {
	Changes []ConfigChange `json:"changes"`
	Refusal string         `json:"refusal,omitempty" doc:"Why a reload would be refused"`

	Unfinished UnfinishedRuns `json:"unfinished"`

	Since   time.Time    `json:"since"`
	Events  int          `json:"events"`
	Same    int          `json:"same" doc:"Runs of those events that would send the same"`
	Differ  int          `json:"differ" doc:"Runs that would send something else"`
	Dead    int          `json:"dead" doc:"Runs that only the new config would make dead letters"`
	Rekeyed int          `json:"rekeyed" doc:"Runs that would have another key, so that a resend would be written again"`
	Effects []PlanEffect `json:"effects" doc:"The most common first, 100 at most"`
}

// A ConfigChange is a key of the config that differs. It has no value, since any may be a secret.
type ConfigChange struct {
	Kind string `json:"kind" enum:"added,removed,changed,reordered"`
	Path string `json:"path" example:"flows.order.steps.slip.body.total"`
}

// UnfinishedRuns says what a reload would do to the runs that still have work.
type UnfinishedRuns struct {
	Runs    int          `json:"runs"`
	Touched int          `json:"touched" doc:"Those of them whose remaining steps would differ"`
	Effects []PlanEffect `json:"effects"`
}

// The kinds of PlanEffect.
const (
	EffectField     = "field"
	EffectSecret    = "secret"
	EffectAdded     = "added"
	EffectRemoved   = "removed"
	EffectReordered = "reordered"
	EffectInbox     = "inbox"
	EffectUnknown   = "unknown"
	EffectDead      = "dead"
	EffectAlive     = "alive"
	EffectKey       = "key"
	EffectFlowGone  = "flow_gone"
)

// A PlanEffect is one way in which some runs of a flow would differ.
type PlanEffect struct {
	Kind       string `json:"kind" enum:"field,secret,added,removed,reordered,inbox,unknown,dead,alive,key,flow_gone"`
	Flow       string `json:"flow"`
	Step       string `json:"step,omitempty"`
	Correction string `json:"correction,omitempty" enum:"amend,undo"`
	Field      string `json:"field,omitempty" example:"body.total"`
	// Text says all of the above in the caller's language.
	Text     string        `json:"text"`
	Runs     int           `json:"runs"`
	Examples []PlanExample `json:"examples" doc:"Three at most"`
}

// A PlanExample is one run with an effect. Its values are masked.
type PlanExample struct {
	Run    string          `json:"run"`
	Shop   string          `json:"shop"`
	Label  string          `json:"label"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	Reason string          `json:"reason,omitempty" doc:"Why it would be, or was, a dead letter"`
}

// Plan says what a reload would change. It changes nothing and sends nothing.
func (c Client) Plan(ctx context.Context, r PlanRequest) (Plan, error) {
	return post[Plan](ctx, c, "/plan", r)
}
