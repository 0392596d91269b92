package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
	"github.com/motlan/motlan/services/console/user"
)

// A bulkAction is one decision, made on many runs.
type bulkAction struct {
	// confirms lets it take writes in doubt and changed runs, of the one class that is named.
	confirms bool
	// prepare refuses a run that the decision does not fit, and changes nothing. A dry run stops there.
	prepare func(ledger.Entry) (preparedDecision, error)
}

type preparedDecision struct {
	decide func(api.Grounds) (ledger.Entry, error)
	// change is set if the decision corrects the record.
	change *api.Change
}

var errOnlyReplayReplaces = invalid(phrase.New("bulk.only_replay_replaces"))

func (o *operations) replayAll(ctx context.Context, in *onAll[api.Bulk]) (api.BulkResult, error) {
	b := orZero(in.Body)
	if b.Replace != nil && b.Replace.From == b.Replace.To {
		return api.BulkResult{}, invalid(phrase.New("bulk.same_value"))
	}
	return o.bulk(ctx, in.who, b, bulkAction{prepare: func(e ledger.Entry) (p preparedDecision, err error) {
		var replay api.Replay
		if b.Replace != nil {
			replay.Record, p.change, err = o.replaced(ctx, e, *b.Replace)
		} else if e.Flow != intake.NoFlow { // a NoFlow run finds its flows when it is replayed
			_, err = flowOf(o.Config.Get(), e.Run)
		}
		p.decide = func(g api.Grounds) (ledger.Entry, error) {
			replay.Grounds = g
			after, _, err := o.restart(ctx, in.who, e, replay)
			return after, err
		}
		return p, err
	}})
}

func (o *operations) dismissAll(ctx context.Context, in *onAll[api.Bulk]) (api.BulkResult, error) {
	b := orZero(in.Body)
	if b.Replace != nil {
		return api.BulkResult{}, errOnlyReplayReplaces
	}
	return o.bulk(ctx, in.who, b, bulkAction{prepare: func(e ledger.Entry) (preparedDecision, error) {
		return preparedDecision{decide: func(g api.Grounds) (ledger.Entry, error) {
			return o.decide(ctx, in.who, e.Id, g, o.dismissRun)
		}}, nil
	}})
}

func (o *operations) confirmAll(ctx context.Context, in *onAll[api.Bulk]) (api.BulkResult, error) {
	b := orZero(in.Body)
	if b.Replace != nil {
		return api.BulkResult{}, errOnlyReplayReplaces
	}
	return o.bulk(ctx, in.who, b, bulkAction{confirms: true, prepare: func(e ledger.Entry) (p preparedDecision, err error) {
		if e.State == run.Dead { // it may have died before any call, or need a result
			seen := api.Grounds{Revision: b.Seen[e.Id].Revision}
			err = cmp.Or(o.confirmDeath(proto.CloneOf(e.Run), run.Act{At: o.Ledger.Now()}, nil), checkConfirmable(seen, e.Run))
		}
		p.decide = func(g api.Grounds) (ledger.Entry, error) {
			return o.decide(ctx, in.who, e.Id, g, o.confirmWith(g, nil))
		}
		return p, err
	}})
}

// bulk goes through the runs one at a time, so that their jobs are queued oldest first.
// The index may be behind, so each candidate is checked against the ledger.
func (o *operations) bulk(ctx context.Context, who person, b api.Bulk, action bulkAction) (api.BulkResult, error) {
	result := api.BulkResult{Runs: []string{}}
	filter, err := o.bulkFilter(ctx, who, b, action)
	if err != nil {
		return result, err
	}
	ids := b.Runs
	if ids == nil {
		if ids, result.Unknown, err = o.candidates(ctx, filter, action); err != nil {
			return result, err
		}
	}
	if !b.DryRun {
		result.Batch = cmp.Or(b.Batch, rand.Text())
	}
	taken := map[string]bool{}
	for _, id := range ids {
		if taken[id] {
			continue
		}
		taken[id] = true
		g := api.Grounds{Note: b.Note, Deaths: b.Seen[id].Deaths, Revision: b.Seen[id].Revision, Batch: result.Batch}
		err := o.decideOne(ctx, id, g, filter, action, &result)
		if refused, ok := refusalOf(err); ok {
			result.Skipped = append(result.Skipped, api.Skipped{ID: id, Reason: refused.In(languageOf(ctx))})
		} else if err != nil {
			return result, err
		}
	}
	result.Count = len(result.Runs)
	return result, nil
}

// decideOne adds a run to the result, unless it is refused. With no batch it is a dry run.
func (o *operations) decideOne(
	ctx context.Context, id string, g api.Grounds, f index.RunFilter, action bulkAction, result *api.BulkResult,
) error {
	e, err := o.read(ctx, id)
	if err != nil {
		return err
	}
	g = pinned(g, e.Run)
	if err := cmp.Or(eligible(e, f, action), checkSeen(g, e.Run)); err != nil {
		return err
	}
	prepared, err := action.prepare(e)
	if err != nil {
		return err
	}
	if g.Batch != "" {
		if e, err = prepared.decide(g); err != nil {
			return err
		}
		if e.State == run.Dead {
			result.DiedAgain++
		}
	}
	if result.Runs = append(result.Runs, id); prepared.change != nil {
		result.Changes = append(result.Changes, *prepared.change)
	}
	return nil
}

func (o *operations) bulkFilter(ctx context.Context, who person, b api.Bulk, action bulkAction) (index.RunFilter, error) {
	c := o.Config.Get()
	switch {
	case b.AllShops && who.Role < user.Admin:
		return index.RunFilter{}, needsRole(user.Admin)
	case b.AllShops && (b.Shop != "" || b.Class == "" || b.Cause == ""):
		return index.RunFilter{}, invalid(phrase.New("bulk.all_shops"))
	case !b.AllShops && b.Shop == "":
		return index.RunFilter{}, invalid(phrase.New("refusal.bulk_needs_shop"))
	}
	if err := who.checkShop(c, b.Shop); err != nil {
		return index.RunFilter{}, err
	}
	filter, err := runFilter(c, api.RunQuery{Shop: b.Shop, Flow: b.Flow, Class: b.Class, Cause: b.Cause, Oldest: true})
	switch {
	case err != nil:
		return filter, err
	case action.confirms && b.Class == "":
		return filter, invalid(phrase.New("bulk.confirm_needs_class"))
	case filter.Needs == "":
		filter.State = run.Dead
	case filter.Needs == run.NeedsApproval || !action.confirms:
		return filter, invalid(phrase.New("refusal.bulk_one_by_one"))
	}
	if b.AllShops {
		return filter, nil
	}
	return filter, o.checkBulkNames(ctx, b, filter)
}

func (o *operations) checkBulkNames(ctx context.Context, b api.Bulk, filter index.RunFilter) error {
	shop, unknownName := findShop(o.Config.Get(), b.Shop)
	if unknownName == nil && b.Flow != "" && !slices.Contains(shop.Flows, b.Flow) {
		unknownName = noSuch("flow", b.Flow, shop.Flows)
	}
	if unknownName == nil {
		return nil
	}
	// A name that the config does not know is no mistake if runs were left under it.
	o.catchUp(ctx)
	left, err := o.Index.Runs(ctx, index.RunFilter{Shop: filter.Shop, Flow: filter.Flow, Limit: 1})
	if err == nil && len(left) == 0 {
		err = unknownName
	}
	return err
}

func (o *operations) candidates(ctx context.Context, filter index.RunFilter, action bulkAction) (ids []string, unknown int, err error) {
	if err := o.Index.CatchUp(ctx); err != nil {
		return nil, 0, err
	}
	rows, err := o.Index.Runs(ctx, filter)
	for _, row := range rows {
		if row.Class == run.ClassUnknown && !action.confirms {
			unknown++
		} else if len(ids) < api.MaxBulk {
			ids = append(ids, row.ID)
		}
	}
	return ids, unknown, err
}

func eligible(e ledger.Entry, f index.RunFilter, action bulkAction) error {
	switch {
	case !matches(f.Shop, e.Shop):
		return errNoRun
	case run.OpenApproval(e.Run) != nil:
		return conflict(phrase.New("run.refused.open_approval"))
	case f.Needs == "" && e.State != run.Dead:
		return conflict(phrase.New("refusal.bulk_not_dead", "State", e.State.Name()))
	case e.Death.GetClass() == run.ClassUnknown && !action.confirms:
		return conflict(phrase.New("refusal.bulk_in_doubt"))
	case !matches(f.Flow, e.Flow), !matches(f.Class, e.Death.GetClass()), f.Needs != "" && (e.State == run.Dead || !run.IsChanged(e.Run)):
		return conflict(phrase.New("refusal.bulk_other_kind"))
	case !f.Cause.Has(index.CauseOf(e.Run)):
		return conflict(phrase.New("bulk.other_cause"))
	}
	return nil
}

func (o *operations) batch(ctx context.Context, q *batchQuery) (api.Batch, error) {
	now := api.Batch{Freshness: o.catchUp(ctx)}
	totals, err := o.Index.BatchTotals(ctx, q.Batch)
	for _, total := range totals {
		switch {
		case !q.who.Sees(total.Shop):
		case total.State == run.Done:
			now.Done += total.Runs
		case total.State == run.Dead:
			now.Stopped += total.Runs
		case total.State == run.Closed:
			now.Closed += total.Runs
		default:
			now.Waiting += total.Runs
		}
	}
	return now, err
}
