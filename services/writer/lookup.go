package writer

import (
	"context"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// maxLookupPages bounds the calls of one lookup.
const maxLookupPages = 1000

// lookUp asks whether the step's write is there. A reply that is OK with no result means that it is not.
func (a *attempt) lookUp(ctx context.Context, past *pb.Step) (run.Reply, error) {
	reply, err := a.search(ctx)
	if err != nil || reply.Outcome != run.OK || reply.Result != "" {
		return reply, err
	}
	objection := a.policy.Objection(past, reply.Absence, a.intent(a.requests))
	objection.Status = reply.Status
	return objection, nil
}

// search reads the lookup's pages until one has the write. The Absence of its reply is that of them all.
func (a *attempt) search(ctx context.Context) (run.Reply, error) {
	var seen run.Absence
	asked := map[string]bool{}
	for page := a.lookup; !asked[page.Preview().URL] && len(asked) < maxLookupPages; {
		asked[page.Preview().URL] = true
		reply, err := a.ask(ctx, page)
		if err != nil || reply.Outcome != run.OK || reply.Result != "" {
			return reply, err
		}
		if seen = seen.And(reply.Absence); seen.Next == "" {
			reply.Absence = seen
			return reply, nil
		}
		if page, err = page.Page(seen.Next); err != nil {
			return run.Reply{Outcome: run.Retry, Reason: phrase.Of(err)}, nil
		}
	}
	return run.Reply{Outcome: run.Retry, Reason: phrase.New("lookup.endless", "Limit", maxLookupPages)}, nil
}
