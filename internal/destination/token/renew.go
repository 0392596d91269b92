package token

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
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
func (s *Source) obtain(ctx context.Context, to *config.Destination, c *cache, asked time.Time) (destination.Credential, *run.Reply) {
	account, key := accountOf(to), KeyOf(to)
	for {
		if failed := s.saveRefreshToken(ctx, key, c); failed != nil {
			return destination.Credential{}, failed
		}
		stored, revision, err := s.tokens.Get(ctx, key)
		if err != nil && !errors.Is(err, kv.ErrNotFound) {
			return destination.Credential{}, noToken(phrase.New("call.token_unread").Because(err))
		}
		now, shared, failure := s.client.Now(), credentialOf(to, stored), stored.Failure
		switch owner := config.OwnerOf(to.ID); {
		case to.Refreshes() && !slices.Contains(stored.Owners, owner):
			stored.Owners = append(stored.Owners, owner)
			if _, err := s.tokens.Swap(ctx, key, stored, revision); err == nil {
				continue
			} else if !errors.Is(err, kv.ErrConflict) {
				return destination.Credential{}, noToken(phrase.New("call.token_lease").Because(err))
			}
		case usable(shared, account, now) && c.put(shared):
			return shared, nil
		case failure.GetAccount() == account && failure.At.AsTime().After(asked):
			return destination.Credential{}, failureReply(failure)
		case !now.Before(stored.LeasedUntil.AsTime()):
			r := &renewal{lease: now.Add(to.Timeout.Duration + leaseMargin), used: stored.RefreshToken, wasUnanswered: stored.Unanswered}
			stored.LeasedUntil, stored.Unanswered = timestamppb.New(r.lease), to.Refreshes() // in case this process is killed
			if _, err := s.tokens.Swap(ctx, key, stored, revision); err == nil {
				return s.renew(ctx, to, c, r)
			} else if !errors.Is(err, kv.ErrConflict) {
				return destination.Credential{}, noToken(phrase.New("call.token_lease").Because(err))
			}
		}
		if !retry.Sleep(ctx, leasePoll) {
			return destination.Credential{}, noToken(phrase.New("call.token_busy"))
		}
	}
}

// A renewal is one fetch under a lease, and what came of it.
type renewal struct {
	lease time.Time
	// used and wasUnanswered are what the record held when the lease was taken.
	used          string
	wasUnanswered bool

	fetched
	fresh   *pb.Token // nil if it failed
	failure *pb.TokenFailure
}

// renew fetches a token under the lease, and ends the lease with what came of it.
func (s *Source) renew(ctx context.Context, to *config.Destination, c *cache, r *renewal) (destination.Credential, *run.Reply) {
	r.fetched = s.fetch(ctx, to, r.used)
	if to.Refreshes() && r.failed != nil && r.failed.Outcome == run.Auth {
		r.failed.Reason = whyRefused(r.failed.Reason, r.wasUnanswered)
	}
	if account, now := accountOf(to), s.client.Now(); r.failed == nil {
		r.fresh = freshToken(account, r.fetched, now)
	} else if !errors.Is(ctx.Err(), context.Canceled) { // a fetch that a shutdown cancelled is no failure
		r.failure = storedFailure(account, r.failed, now)
	}

	if r.refreshToken != "" {
		c.unsaved = r
		if failed := s.saveRefreshToken(ctx, KeyOf(to), c); failed != nil {
			return destination.Credential{}, failed
		}
	} else if stored, err := s.save(ctx, KeyOf(to), r); err == nil && r.failed != nil && stored.RefreshToken != r.used {
		// A writer whose lease had run out has since stored the token that replaced this one.
		return destination.Credential{}, noToken(phrase.New("call.token_busy"))
	} // After an error the lease runs out by itself, and the token is still good for this process.
	if r.failed != nil {
		return destination.Credential{}, r.failed
	}
	token := credentialOf(to, r.fresh)
	c.put(token)
	return token, nil
}

// saveRefreshToken tries until ctx ends to store a new refresh token, of which this process has the only copy.
// If it cannot, the next caller tries again.
func (s *Source) saveRefreshToken(ctx context.Context, key string, c *cache) *run.Reply {
	for c.unsaved != nil {
		if _, err := s.save(ctx, key, c.unsaved); err == nil {
			c.unsaved = nil
		} else if !retry.Sleep(ctx, leasePoll) {
			return noToken(phrase.New("grant.unsaved").Because(err))
		}
	}
	return nil
}

func (s *Source) save(ctx context.Context, key string, r *renewal) (*pb.Token, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseMargin)
	defer cancel()
	stored, _, err := s.tokens.Change(ctx, key, r.applyTo)
	return stored, err
}

// applyTo puts the renewal's result into the record, and reports whether that changed it.
func (r *renewal) applyTo(stored *pb.Token) bool {
	leased := stored.LeasedUntil.AsTime().Equal(r.lease)
	// Once the lease has run out, what another writer has done since is newer. But while the record still has the
	// refresh token that this renewal used up, no other writer can succeed.
	newest := stored.RefreshToken == r.used
	if !leased && (!newest || r.refreshToken == "") {
		return false
	}
	if leased {
		stored.LeasedUntil = nil
	}
	if !newest && r.fresh == nil {
		return true
	}
	stored.Failure, stored.RefreshToken = r.failure, cmp.Or(r.refreshToken, stored.RefreshToken)
	stored.Unanswered = r.fresh == nil && r.refreshToken == "" && (r.wasUnanswered || r.unanswered)
	if r.fresh != nil {
		stored.Account, stored.Value, stored.Expires = r.fresh.Account, r.fresh.Value, r.fresh.Expires
	}
	return true
}

// whyRefused adds to the refusal of a refresh token what probably caused it, and what to do.
func whyRefused(refusal phrase.Phrase, unanswered bool) phrase.Phrase {
	if unanswered {
		return phrase.New("grant.refused_after_loss").Because(refusal)
	}
	return phrase.New("grant.refused").Because(refusal)
}

func freshToken(account string, got fetched, now time.Time) *pb.Token {
	return &pb.Token{Account: account, Value: got.value, Expires: timestamppb.New(now.Add(got.life - min(got.life/10, maxEarly)))}
}

func storedFailure(account string, failed *run.Reply, now time.Time) *pb.TokenFailure {
	return &pb.TokenFailure{
		Account: account, At: timestamppb.New(now), Outcome: failed.Outcome, Status: uint32(failed.Status),
		Reason: failed.Reason.String(), Phrase: failed.Reason.Stored(), RetryAfterMs: uint64(failed.RetryAfter.Milliseconds()),
	}
}

func failureReply(f *pb.TokenFailure) *run.Reply {
	return &run.Reply{
		Outcome: f.Outcome, Status: int(f.Status), Reason: phrase.From(f),
		RetryAfter: time.Duration(f.RetryAfterMs) * time.Millisecond,
	}
}
