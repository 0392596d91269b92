package gate

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/store/kv"
)

const (
	retryStoreAfter = 250 * time.Millisecond
	// maxBlock bounds the calls leased at once, which a crash counts as spent.
	maxBlock = 256
)

// wakeRenewer starts the renewer if need be: an idle destination has none, and costs nothing.
func (k *Keeper) wakeRenewer() {
	if !k.renewing {
		k.renewing = true
		k.crew.busy.Go(k.renewWhileUsed)
	}
	select {
	case k.poke <- struct{}{}:
	default:
	}
}

func (k *Keeper) renewWhileUsed() {
	ctx := context.WithoutCancel(k.crew.ctx)
	tick := time.NewTicker(renewEvery)
	defer tick.Stop()
	var r renewer
	for {
		periodic, closing := false, false
		select {
		case <-k.poke:
		case <-tick.C:
			periodic = true
		case <-k.crew.ctx.Done():
			closing = true
		}
		left, err := r.renew(ctx, k, periodic, closing)
		if left || closing {
			return
		}
		if err != nil {
			time.Sleep(retryStoreAfter)
		}
	}
}

// A renewer remembers what the last renewal showed.
type renewer struct {
	took  time.Duration
	block int // calls asked for last time
}

// renew stores a claim if it would change anything, and reports whether the keeper has gone idle.
func (r *renewer) renew(ctx context.Context, k *Keeper, periodic, closing bool) (left bool, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	idle := !k.used && k.entering+k.inFlight == 0
	leaving := closing || periodic && idle
	if periodic {
		if k.unreported.calls == 0 && k.asking+k.pacing == 0 {
			k.lease.calls, r.block = nil, 0 // let another writer have them
		}
		k.used = false
	}
	news := k.unreported
	k.unreported = tally{}
	stored, err := r.store(ctx, k, news, periodic || closing, leaving)
	if !stored {
		k.unreported.calls += news.calls
		k.unreported.money += news.money
		k.unreported.results = append(news.results, k.unreported.results...)
	}
	if news.stored != nil {
		close(news.stored)
	}
	if stored || err != nil {
		k.broadcast()
	}
	// An attempt that came meanwhile has poked this renewer, and counts on it.
	left = leaving && stored && k.entering == 0
	k.renewing = !left
	return left, err
}

// store is called with the lock held, and releases it for I/O.
func (r *renewer) store(ctx context.Context, k *Keeper, news tally, due, leaving bool) (bool, error) {
	for {
		now, revision := k.now(), k.revision
		c := claim{
			writer: k.crew.writer, leaving: leaving, yielding: due, inFlight: k.inFlight,
			probing: k.probeOut, wantsProbe: k.entering > 0,
			holds: len(k.lease.calls) + k.pacing + k.unreported.calls, wants: r.wants(k), notBefore: now.Add(r.took),
			calls: news.calls, money: news.money, results: news.results,
		}
		next := Gate{proto.CloneOf(k.gate.Gate), k.gate.To}
		got := next.renew(c, now)
		// Give up what the claim gives up before anyone can read that it has.
		k.lease.share, k.lease.probing = min(k.lease.share, got.share), k.lease.probing && got.probing
		was, is := k.gate.leaseOf(c.writer), next.leaseOf(c.writer)
		if !due && news.stored == nil && len(got.calls) == 0 && got.share == k.lease.share && was != nil &&
			was.Slots == is.Slots && got.probing == k.lease.probing && was.Probing == is.Probing {
			return false, nil
		}

		k.mu.Unlock()
		began := time.Now()
		revision, err := k.crew.board.gates.Swap(ctx, next.To.ID, next.Gate, revision)
		r.took = time.Since(began)
		conflict := errors.Is(err, kv.ErrConflict)
		if conflict {
			err = k.Refresh(ctx)
		}
		k.mu.Lock()

		if err != nil {
			return false, err
		}
		if conflict {
			continue
		}
		if revision > k.revision {
			k.gate.Gate, k.revision = next.Gate, revision
		}
		if len(got.calls) > 0 {
			r.block, k.lastTurn = len(got.calls), got.calls[len(got.calls)-1]
		}
		if !leaving {
			got.calls = append(k.lease.calls, got.calls...)
		}
		k.lease = got
		return true, nil
	}
}

// wants is how many calls to ask for: none until a call has to wait, then a block that doubles while demand lasts.
func (r *renewer) wants(k *Keeper) int {
	short := k.asking - len(k.lease.calls)
	switch {
	case !k.gate.metered() || short <= 0:
		return 0
	case k.lastTurn.After(k.now().Add(rateHorizon)): // other writers come first, and a stop wastes little
		return 0
	case k.gate.pricedByReply():
		return short
	}
	return min(max(short, 2*r.block), maxBlock)
}
