package httpapi

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// A preparedBefore is the read that a call is rendered from, in the same attempt and under the same deadline.
type preparedBefore struct {
	read *Call
	step *config.Step // of the call that waits for it
	sent *destination.Preview
}

// prepareBefore renders a step's `before`, and puts its example in the scope. So the Preview and the hash of the call
// do not depend on what the destination holds.
func prepareBefore(to *config.Destination, step *config.Step, scope *expr.Scope) (_ *preparedBefore, err error) {
	if scope.Before, err = step.Before.Example.One(scope.Record, *scope); err != nil || step.Before.Path == nil {
		return nil, destination.InField("example", err) // a drill's has no path, and goes by the example
	}
	reading := step.Before.Step()
	reading.Headers = headersForReading(to, step)
	read, err := render(to, reading, *scope)
	if err != nil {
		return nil, err
	}
	read.askAfresh()
	return &preparedBefore{read: read, step: step}, nil
}

// afterReading makes the read, and returns the call as rendered from its result. A Reply says why nothing was written.
func (r *Call) afterReading(ctx context.Context, c *destination.Client, with destination.Credential) (*Call, *run.Reply) {
	reply := r.before.read.Send(ctx, c, with)
	r.before.sent = new(r.before.read.Preview()) // until the call itself is made
	if reply.Outcome != run.OK {
		if reply.Outcome == run.Unknown {
			reply.Outcome = run.Retry
		}
		reply.Reason, reply.Unavailable = phrase.New("connector.before").Because(reply.Reason), false
		return nil, &reply
	}
	scope := r.scope
	scope.Before, _ = expr.Decode([]byte(reply.Result)) // an empty reply is null
	call, err := render(r.To, r.before.step, scope)
	if err != nil {
		return nil, &run.Reply{Outcome: run.Failed, Reason: phrase.New("reply.not_sent").Because(err)}
	}
	r.before.sent = new(call.Preview())
	return call, nil
}

// probe makes the destination's `probe`, for `motlan doctor`.
func probe(ctx context.Context, c *destination.Client, to *config.Destination, with destination.Credential) *run.Reply {
	if to.Probe == nil {
		return nil
	}
	r, err := render(to, to.Probe.Step(), expr.Scope{Settings: to.Settings, Zone: to.Zone.Location})
	if err != nil {
		return &run.Reply{Outcome: run.Failed, Reason: phrase.Of(destination.InField("probe", err))}
	}
	if reply := r.Send(ctx, c, with); reply.Outcome != run.OK {
		return &reply
	}
	return nil
}
