package destination

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	leasePoll = 50 * time.Millisecond
	// leaseMargin is the time, beyond the fetch's own, to store what came of it.
	leaseMargin = 5 * time.Second
	// maxEarly is how long before its end a token is replaced, so that it does not expire in flight.
	maxEarly = time.Minute
)

// obtain takes the shared token, or the lease to fetch one, or else waits for the writer who has that lease.
func (c *Client) obtain(ctx context.Context, to *config.Destination, w *wallet, asked time.Time) (Credential, *run.Reply) {
	account := accountOf(to)
	for {
		stored, revision, err := c.tokens.Get(ctx, to.ID)
		if err != nil && !errors.Is(err, kv.ErrNotFound) {
			return Credential{}, noToken(fmt.Errorf("the stored one cannot be read: %w", err))
		}
		now, shared, failure := c.now(), credentialOf(to, stored), stored.Failure
		switch {
		case shared.usable(account, now) && w.keep(shared):
			return shared, nil
		case failure.GetAccount() == account && failure.At.AsTime().After(asked):
			return Credential{}, failureReply(failure)
		case !now.Before(stored.LeasedUntil.AsTime()):
			lease := now.Add(to.Timeout.Duration + leaseMargin)
			stored.LeasedUntil = timestamppb.New(lease)
			if _, err := c.tokens.Swap(ctx, to.ID, stored, revision); err == nil {
				return c.refresh(ctx, to, w, lease)
			} else if !errors.Is(err, kv.ErrConflict) {
				return Credential{}, noToken(fmt.Errorf("the lease to fetch one cannot be stored: %w", err))
			}
		}
		select {
		case <-time.After(leasePoll):
		case <-ctx.Done():
			return Credential{}, noToken(errors.New("another writer is still fetching one"))
		}
	}
}

// refresh fetches a token under the lease, and ends the lease with what came of it.
func (c *Client) refresh(ctx context.Context, to *config.Destination, w *wallet, lease time.Time) (Credential, *run.Reply) {
	account := accountOf(to)
	value, life, failed := c.fetch(ctx, to)
	now := c.now()
	fresh := freshToken(account, value, life, now)

	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseMargin)
	defer cancel()
	// If this fails the lease runs out by itself, and the token is still good for this process.
	_, _, _ = c.tokens.Change(saving, to.ID, func(stored *pb.Token) bool {
		if !stored.LeasedUntil.AsTime().Equal(lease) {
			return false // it ran out, and what another writer has done since is newer
		}
		stored.LeasedUntil, stored.Failure = nil, nil
		if failed == nil {
			stored.Account, stored.Value, stored.Expires = fresh.Account, fresh.Value, fresh.Expires
		} else if !errors.Is(ctx.Err(), context.Canceled) { // a writer that is stopping has learnt nothing
			stored.Failure = &pb.TokenFailure{
				Account: account, At: timestamppb.New(now), Outcome: failed.Outcome, Status: uint32(failed.Status),
				Reason: failed.Reason.String(), Phrase: failed.Reason.Stored(),
				RetryAfterMs: uint64(failed.RetryAfter.Milliseconds()),
			}
		}
		return true
	})
	if failed != nil {
		return Credential{}, failed
	}
	token := credentialOf(to, fresh)
	w.keep(token)
	return token, nil
}

func freshToken(account, value string, life time.Duration, now time.Time) *pb.Token {
	return &pb.Token{Account: account, Value: value, Expires: timestamppb.New(now.Add(life - min(life/10, maxEarly)))}
}

func failureReply(f *pb.TokenFailure) *run.Reply {
	return &run.Reply{
		Outcome: f.Outcome, Status: int(f.Status), Reason: phrase.From(f),
		RetryAfter: time.Duration(f.RetryAfterMs) * time.Millisecond,
	}
}
