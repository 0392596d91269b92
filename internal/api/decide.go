package api

import (
	"context"
	"encoding/json"
)

// Grounds are the fields that every decision on one run has.
type Grounds struct {
	Note     string `json:"note,omitempty" maxLength:"1000" doc:"Why; kept in the run's history"`
	Deaths   int    `json:"deaths,omitempty" minimum:"0" doc:"The run's deaths as you saw it; 409 if it has died again since"`
	Revision int    `json:"revision,omitempty" minimum:"0" doc:"The run's revision as you saw it; 409 if it has moved"`
	// Batch is set by the console, for a decision that is part of a bulk one.
	Batch string `json:"-"`
}

// Replay restarts a dead run, or ends a waiting run's backoff.
type Replay struct {
	Grounds
	Record  json.RawMessage `json:"record,omitempty" doc:"A corrected record. A value left as *** stays as it was"`
	NotDone bool            `json:"not_done,omitempty" doc:"You have seen that the write in doubt did not happen"`
}

// Confirm says that the call which died did happen, or that a changed run has been put right.
type Confirm struct {
	Grounds
	Result json.RawMessage `json:"result,omitempty" doc:"The step's result, for the steps after it"`
}

// Dismiss closes a dead run.
type Dismiss struct {
	Grounds
	Undo bool `json:"undo,omitempty" doc:"Also undo what it wrote, as a rejection does"`
}

// Assign names who is dealing with a run in the inbox.
type Assign struct {
	Grounds
	Owner string `json:"owner" maxLength:"100" doc:"Empty gives it back to the shop's owner"`
}

// A Remark is the body of a call that needs nothing else.
type Remark struct {
	Note string `json:"note,omitempty" maxLength:"1000" doc:"Why"`
}

// Replay restarts a dead run, or tries a waiting one now.
func (c Client) Replay(ctx context.Context, id string, r Replay) (RunDetail, error) {
	return post[RunDetail](ctx, c, pathOf("runs", id, "replay"), r)
}

// Confirm says that the call which died did happen, or that a changed run has been put right.
func (c Client) Confirm(ctx context.Context, id string, r Confirm) (RunDetail, error) {
	return post[RunDetail](ctx, c, pathOf("runs", id, "confirm"), r)
}

// Dismiss closes a dead run.
func (c Client) Dismiss(ctx context.Context, id string, r Grounds) (RunDetail, error) {
	return post[RunDetail](ctx, c, pathOf("runs", id, "dismiss"), r)
}

// DismissAndUndo closes a dead run, and undoes what it wrote.
func (c Client) DismissAndUndo(ctx context.Context, id string, g Grounds) (RunDetail, error) {
	return post[RunDetail](ctx, c, pathOf("runs", id, "dismiss"), Dismiss{Grounds: g, Undo: true})
}

// Approve says yes to a run's open approval.
func (c Client) Approve(ctx context.Context, id string, g Grounds) (RunDetail, error) {
	return post[RunDetail](ctx, c, pathOf("runs", id, "approve"), g)
}

// Reject says no to a run's open approval, which undoes what it wrote and ends it.
func (c Client) Reject(ctx context.Context, id string, g Grounds) (RunDetail, error) {
	return post[RunDetail](ctx, c, pathOf("runs", id, "reject"), g)
}

// Assign names who is dealing with a run in the inbox.
func (c Client) Assign(ctx context.Context, id string, r Assign) (RunDetail, error) {
	return post[RunDetail](ctx, c, pathOf("runs", id, "assign"), r)
}
