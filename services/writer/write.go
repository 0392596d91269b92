package writer

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// write waits for its turn. If run.Next then allows it, it claims the step on the revision that the lookup was
// made for, and only then sends.
func (a *attempt) write(ctx context.Context) (ended bool, err error) {
	if err := a.permit.Calls(ctx, a.Call.Calls()); err != nil {
		return true, err
	}
	w := a.takeTurn()
	if w.Kind != run.DoSend {
		return a.perform(ctx, w.Action)
	}
	if reason := a.Ledger.MakeRoom(&a.entry, a.seen.Request.Sent); !reason.IsZero() {
		return a.perform(ctx, w.Stop(run.ClassBusiness, reason))
	}
	w.claim(a.entry.Run, a.Ledger.Now())
	if err := a.save(ctx); err != nil {
		a.seen.Unsent = append(a.seen.Unsent, w.intent.Claim)
		return true, err
	}
	return a.sendClaimed(ctx, w)
}

// A turn is what run.Next says once the gate has let a write through.
type turn struct {
	run.Action
	// deadline is fixed before the claim, so whoever finds the intent knows when the call is over.
	deadline time.Time
	intent   *pb.Intent
}

func (a *attempt) takeTurn() turn {
	deadline := time.Now().Add(a.timeout())
	a.seen.HasTurn = true
	return turn{Action: a.next(), deadline: deadline}
}

func (w *turn) claim(r *pb.Run, now time.Time) { w.intent = w.Claim(r, rand.Text(), now) }

// sendClaimed makes the write whose intent is stored, and records its end.
func (a *attempt) sendClaimed(ctx context.Context, w turn) (ended bool, err error) {
	calling, cancel := context.WithDeadline(context.WithoutCancel(ctx), w.deadline)
	defer cancel()
	reply := a.send(calling, a.Call)
	if reply.Exists && a.Lookup != nil {
		return a.finish(ctx, w.Action, run.AfterExists(reply, a.searchAfterWrite(ctx), w.intent))
	}
	if reply.Outcome == run.OK && reply.Result == "" && w.LookUpResult {
		reply.Result = a.searchAfterWrite(ctx).Result // if that fails too, the step that needs the result asks a person
	}
	return a.finish(ctx, w.Action, run.AttemptEnd{Reply: reply, Intent: w.intent})
}

// searchAfterWrite makes the lookup, and leaves the write as the call that the attempt shows. A failure finds nothing.
func (a *attempt) searchAfterWrite(ctx context.Context) run.Reply {
	write := a.sent
	found, _ := a.search(ctx)
	a.sent = write
	return found
}
