package limiter

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/store/kv"
)

const (
	retryStoreAfter = 250 * time.Millisecond
	// maxBlock bounds the calls leased at once, which a crash counts as spent.
	maxBlock = 256
)

// wakeRenewer starts the renewer if it is not running: an idle destination has none, and costs nothing.
func (l *Limiter) wakeRenewer() {
	if !l.renewing {
		l.renewing = true
		l.group.busy.Go(l.renewWhileUsed)
	}
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *Limiter) renewWhileUsed() {
	ctx := context.WithoutCancel(l.group.ctx)
	tick := time.NewTicker(gate.RenewEvery)
	defer tick.Stop()
	var r renewer
	for {
		periodic, closing := false, false
		select {
		case <-l.wake:
		case <-tick.C:
			periodic = true
		case <-l.group.ctx.Done():
			closing = true
		}
		left, err := r.Renew(ctx, l, periodic, closing)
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

// renew stores a renewal if it would change anything, and reports whether the limiter has gone idle.
func (r *renewer) Renew(ctx context.Context, l *Limiter, periodic, closing bool) (left bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	idle := !l.used && l.acquiring+l.inFlight == 0
	leaving := closing || periodic && idle
	if periodic {
		if l.pending.Calls == 0 && l.awaitingGrant+l.awaitingTurn == 0 {
			l.lease.Calls, r.block = nil, 0 // let another writer have them
		}
		l.used = false
	}
	usage := l.pending
	l.pending = pendingUsage{}
	stored, err := r.store(ctx, l, usage, periodic || closing, leaving)
	if !stored {
		l.pending.Calls += usage.Calls
		l.pending.Money += usage.Money
		l.pending.Results = append(usage.Results, l.pending.Results...)
	}
	if usage.stored != nil {
		close(usage.stored)
	}
	if stored || err != nil {
		l.broadcast()
	}
	// An attempt that came meanwhile has woken this renewer, and depends on it.
	left = leaving && stored && l.acquiring == 0
	l.renewing = !left
	return left, err
}

// store is called with the lock held, and releases it for I/O.
func (r *renewer) store(ctx context.Context, l *Limiter, usage pendingUsage, due, leaving bool) (bool, error) {
	for {
		now, revision := l.now(), l.revision
		renewal := gate.Renewal{
			Writer: l.group.writer, Leaving: leaving, Yielding: due, InFlight: l.inFlight,
			Probing: l.probing, WantsProbe: l.awaitingProbe > 0,
			Holds: len(l.lease.Calls) + l.awaitingTurn + l.pending.Calls, Wants: r.wants(l), NotBefore: now.Add(r.took),
			Usage: usage.Usage,
		}
		next := gate.Gate{Gate: proto.CloneOf(l.gate.Gate), To: l.gate.To}
		got := next.Renew(renewal, now)
		// Stop using what the renewal gives up, before another writer can read that it is free.
		l.lease.Share, l.lease.Probing = min(l.lease.Share, got.Share), l.lease.Probing && got.Probing
		was, is := l.gate.LeaseOf(renewal.Writer), next.LeaseOf(renewal.Writer)
		if !due && usage.stored == nil && len(got.Calls) == 0 && got.Share == l.lease.Share && was != nil &&
			was.Slots == is.Slots && got.Probing == l.lease.Probing && was.Probing == is.Probing {
			return false, nil
		}

		l.mu.Unlock()
		began := time.Now()
		revision, err := l.group.gates.Table.Swap(ctx, next.To.ID, next.Gate, revision)
		r.took = time.Since(began)
		conflict := errors.Is(err, kv.ErrConflict)
		if conflict {
			err = l.Refresh(ctx)
		}
		l.mu.Lock()

		if err != nil {
			return false, err
		}
		if conflict {
			continue
		}
		if revision > l.revision {
			l.gate.Gate, l.revision = next.Gate, revision
		}
		if len(got.Calls) > 0 {
			r.block, l.lastTurn = len(got.Calls), got.Calls[len(got.Calls)-1]
		}
		if !leaving {
			got.Calls = append(l.lease.Calls, got.Calls...)
		}
		l.lease = got
		return true, nil
	}
}

// wants is how many calls to ask for: none until a call has to wait, then a block that doubles while demand lasts.
func (r *renewer) wants(l *Limiter) int {
	short := l.awaitingGrant - len(l.lease.Calls)
	switch {
	case !l.gate.Metered() || short <= 0:
		return 0
	case l.lastTurn.After(l.now().Add(gate.RateHorizon)): // other writers come first, and a stop wastes little
		return 0
	case l.gate.PricedByReply():
		return short
	}
	return min(max(short, 2*r.block), maxBlock)
}
