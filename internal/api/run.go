package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/core/run"
)

// A Run is one flow applied to one key in one shop.
type Run struct {
	ID          string     `json:"id"`
	Shop        string     `json:"shop"`
	Flow        string     `json:"flow"`
	Key         string     `json:"key"`
	Label       string     `json:"label"`
	Total       string     `json:"total,omitempty" doc:"The order's total, as a decimal number"`
	Currency    string     `json:"currency,omitempty"`
	Buyer       string     `json:"buyer,omitempty" doc:"Initials and the end of a phone number, while the event is kept. In full once revealed"`
	Slips       []string   `json:"slips,omitempty" doc:"The numbers that destinations gave to its first 20 writes"`
	State       string     `json:"state" enum:"new,running,waiting,done,dead,closed"`
	Class       string     `json:"class,omitempty" enum:"business,auth,exhausted,unknown,bad_output,missed,config,restored,overdue"`
	Needs       string     `json:"needs,omitempty" enum:"approval,changed" doc:"What it needs of a person, besides a decision on its death"`
	WaitsFor    string     `json:"waits_for,omitempty" enum:"call,time,event,person" doc:"What a run that is neither finished nor dead waits for"`
	Revision    int        `json:"revision" doc:"Rises whenever what a person would decide on changes"`
	Reason      string     `json:"reason,omitempty" doc:"Why it died or, while it waits, why the last attempt failed"`
	Said        string     `json:"said,omitempty" doc:"The destination's own message, where the reason quotes one"`
	Owner       string     `json:"owner,omitempty" doc:"Who answers for a run in the inbox: whoever took it, else the shop's owner"`
	Step        string     `json:"step,omitempty" doc:"The step that is next, that waits, or that died"`
	Item        string     `json:"item,omitempty" doc:"The masked key of that step's item. Not in GET /runs"`
	Correction  string     `json:"correction,omitempty" enum:"amend,undo" doc:"Set if the call corrects that step's write"`
	Question    string     `json:"question,omitempty" doc:"The open approval's text, masked. Not in GET /runs"`
	Approvers   []string   `json:"approvers,omitempty" doc:"Who may answer it, unless any operator may. Not in GET /runs"`
	Wrote       bool       `json:"wrote,omitempty" doc:"It has written something. Not in GET /runs"`
	NewerRecord bool       `json:"newer_record,omitempty" doc:"A newer record waits. A write in doubt is confirmed as it was sent. Not in GET /runs"`
	Destination string     `json:"destination,omitempty" doc:"Where the next step goes"`
	DiedCalling string     `json:"died_calling,omitempty" doc:"The destination of the call that died"`
	ResultNeeds [][]string `json:"result_needs,omitempty" doc:"The paths that later steps read in that step's result, which a confirm must give"`
	InDoubt     *Exchange  `json:"in_doubt,omitempty" doc:"The write that may have happened, of a run that died as unknown. Not in GET /runs"`
	Event       string     `json:"event,omitempty" doc:"The id of the event that started it"`
	Deaths      int        `json:"deaths" doc:"How often it has died"`
	CreatedAt   time.Time  `json:"created_at"`
	UpdatedAt   time.Time  `json:"updated_at"`
	DueAt       time.Time  `json:"due_at,omitzero" doc:"When its backoff or its wait ends, or it becomes overdue"`
	DiedAt      time.Time  `json:"died_at,omitzero"`
	NeedsSince  time.Time  `json:"needs_since,omitzero" doc:"When the approval was asked, or the oldest difference was left to a person"`
	FinishedAt  time.Time  `json:"finished_at,omitzero"`
}

// A RunQuery picks runs. An empty field picks all.
type RunQuery struct {
	Shop   string `query:"shop" json:"shop,omitempty"`
	Flow   string `query:"flow" json:"flow,omitempty"`
	State  string `query:"state" json:"state,omitempty" doc:"new, running, waiting, done, dead or closed"`
	Class  string `query:"class" json:"class,omitempty" doc:"business, auth, exhausted, unknown, bad_output, missed, config, restored or overdue; or approval or changed, as in the inbox"`
	Cause  string `query:"cause" json:"cause,omitempty" maxLength:"200" doc:"One of the inbox's"`
	Batch  string `query:"batch" json:"batch,omitempty" maxLength:"100" doc:"The runs that this bulk decision was the last to take"`
	Key    string `query:"key" json:"key,omitempty" doc:"The exact key"`
	Q      string `query:"q" json:"q,omitempty" maxLength:"1000" doc:"Part of a key or label, in any case and with or without accents; all of a SKU or a slip's number; or, for an operator, a buyer's phone number or email address. One or two characters match only a whole value"`
	From   string `query:"from" json:"from,omitempty" doc:"The first day, as 2027-03-01, in the shop's time zone"`
	To     string `query:"to" json:"to,omitempty" doc:"The last day"`
	Whole  bool   `query:"whole" json:"whole,omitempty" doc:"q is all of a key or label, and nothing else; a leading # may be left out"`
	Oldest bool   `query:"oldest" json:"oldest,omitempty" doc:"Oldest first"`
	Page
}

// A RunList is one page of runs.
type RunList struct {
	Runs    []Run  `json:"runs" nullable:"false"`
	Next    string `json:"next" doc:"The cursor of the next page; empty on the last"`
	ByBuyer string `json:"by_buyer,omitempty" enum:"recorded,refused" doc:"Set if q is a phone number or an email address. A viewer is refused the search by buyer, and gets the other matches"`
	Freshness
}

// A RunDetail is a run as the ledger has it. Records and results are masked.
type RunDetail struct {
	Run
	Configs     []string        `json:"configs,omitempty" doc:"The ids of the configs that it was opened and run under, oldest first. The history explains each"`
	Record      json.RawMessage `json:"record,omitempty" doc:"The newest, which a replay would use"`
	FirstRecord json.RawMessage `json:"first_record,omitempty" doc:"What the run died on or has sent, while a newer record waits"`
	Superseded  bool            `json:"superseded,omitempty" doc:"record is as it arrived, and a person's correction, which was not kept whole, was used in its place"`
	Keyless     bool            `json:"keyless,omitempty" doc:"The record had no usable key, so the key is its event's id"`
	Cancelled   bool            `json:"cancelled,omitempty"`
	Rejected    bool            `json:"rejected,omitempty" doc:"A person rejected it, or dismissed it with undo"`
	Differences []Difference    `json:"differences,omitempty" doc:"What a changed run leaves to a person"`
	Versions    []Version       `json:"versions" nullable:"false" doc:"The event that started it, and the newest 50 that reached it and are still kept; oldest first"`
	Steps       []Step          `json:"steps" nullable:"false"`
	Decisions   []Decision      `json:"decisions" nullable:"false"`
	PlacedAt    time.Time       `json:"placed_at,omitzero" doc:"When the platform says that the order was placed"`
	Lines       []Line          `json:"lines,omitempty" doc:"The record's items"`
	Context
	Became []string `json:"became,omitempty" doc:"After the replay of a keyless run: the runs that took its place"`
}

// The states of a Step.
const (
	StepPending = "pending"
	StepRunning = "running"
	StepWaiting = "waiting"
	StepInDoubt = "in_doubt"
	StepFailed  = "failed"
	StepSkipped = "skipped"
	StepDone    = "done"
	StepUndone  = "undone"
)

// A Step is one step of one run.
type Step struct {
	Name        string          `json:"name"`
	Destination string          `json:"destination,omitempty" doc:"Left out for a wait, or if the flow no longer has the step"`
	WaitsFor    string          `json:"waits_for,omitempty" enum:"time,event,person" doc:"Set for a wait or an approval"`
	State       string          `json:"state" enum:"pending,running,waiting,in_doubt,failed,skipped,done,undone"`
	Result      json.RawMessage `json:"result,omitempty"`
	Attempts    []Attempt       `json:"attempts" nullable:"false" doc:"The newest 20, oldest first"`
	Items       []Item          `json:"items,omitempty" doc:"Those that are gone, and then the others in their present order"`
	Corrections []Correction    `json:"corrections,omitempty" doc:"The newest 5, oldest first"`
}

// An Attempt is one try at a step.
type Attempt struct {
	Number       int       `json:"number"`
	At           time.Time `json:"at"`
	Outcome      string    `json:"outcome" enum:"done,retry,wait,auth,failed,unknown,bad_output"`
	Lookup       bool      `json:"lookup,omitempty" doc:"The outcome is the lookup's, and no write was sent"`
	Status       int       `json:"status,omitempty"`
	Reason       string    `json:"reason,omitempty"`
	Said         string    `json:"said,omitempty" doc:"The destination's own message, where the reason quotes one"`
	DelaySeconds float64   `json:"delay_seconds,omitempty" doc:"The wait before the next attempt"`
	Exchange     *Exchange `json:"exchange,omitempty" doc:"Left out if no call was made, and once the event has gone"`
}

// A Decision is a person's act on a run.
type Decision struct {
	Action    string        `json:"action" doc:"replay, confirm, dismiss, approve, reject, assign, try_now or reveal"`
	By        string        `json:"by"`
	Note      string        `json:"note"`
	At        time.Time     `json:"at"`
	Class     string        `json:"class,omitempty" doc:"With reason and step, the dead letter that it answered"`
	Reason    string        `json:"reason,omitempty"`
	Step      string        `json:"step,omitempty" doc:"Also the approval that it answered"`
	Corrected bool          `json:"corrected,omitempty" doc:"The person gave the record or the result"`
	NotDone   bool          `json:"not_done,omitempty"`
	Undo      bool          `json:"undo,omitempty" doc:"The dismissal also undoes what was written"`
	Edits     []FieldChange `json:"edits,omitempty" doc:"What the person changed in the record, while the event is kept"`
	MoreEdits bool          `json:"more_edits,omitempty" doc:"Some edits were too large to keep"`
}

// Runs lists one page of runs. It keeps the text that is looked for out of the URL, since that may name a buyer.
func (c Client) Runs(ctx context.Context, q RunQuery) (RunList, error) {
	if q.Q != "" {
		return post[RunList](ctx, c, "/runs/search", q)
	}
	return get[RunList](ctx, c, "/runs"+queryOf(q))
}

// Run reads one run.
func (c Client) Run(ctx context.Context, id string) (RunDetail, error) {
	return get[RunDetail](ctx, c, pathOf("runs", id))
}

// Reveal reads a run with its personal data, and records who did.
func (c Client) Reveal(ctx context.Context, id string, r Remark) (RunDetail, error) {
	return post[RunDetail](ctx, c, pathOf("runs", id, "reveal"), r)
}

// FindRun returns the id of the one run that name names: by its id, its key or its label.
// within may narrow the search to a shop or a flow.
func (c Client) FindRun(ctx context.Context, name string, within RunQuery) (string, error) {
	const maxListed = 10
	if name = strings.TrimSpace(name); run.ValidID(name) {
		return name, nil
	}
	within.Q, within.Whole, within.Limit = name, true, maxListed
	list, err := c.Runs(ctx, within)
	switch {
	case err != nil:
		return "", err
	case list.Stale:
		return "", errors.New("the index is catching up; give the run's id, or try again in a moment")
	case len(list.Runs) == 0:
		return "", fmt.Errorf("no run has the id, key or label %q; `motlan runs --q` finds part of one, "+
			"and `motlan events` says why an order started no run", name)
	case len(list.Runs) == 1:
		return list.Runs[0].ID, nil
	}
	var choices strings.Builder
	for _, r := range list.Runs {
		fmt.Fprintf(&choices, "  %s (shop %s, flow %s, %s)\n", r.ID, r.Shop, r.Flow, r.State)
	}
	return "", fmt.Errorf("%q names more than one run:\n%sgive the id, or add --shop or --flow", name, &choices)
}
