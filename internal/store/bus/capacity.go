package bus

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	// fullAt is the share of the limit at which intake stops. The rest is for accepted work to finish in.
	fullAt = 0.8
	// runOverhead is about what a run needs beside its record.
	runOverhead = 2 << 10
)

// Capacity is a measurement of the store, in bytes.
type Capacity struct {
	Used int64
	// Reserved is an estimate of what the events not yet classified will need in the ledger.
	Reserved int64
	// Limit is the lowest of nats.max_storage, the account's limit and the embedded server's disk; 0 if none is known.
	Limit int64
	// LimitedBy names the source of Limit.
	LimitedBy phrase.Phrase
}

// Share is how much of the limit is used or reserved, from 0. Without a limit it is 0.
func (c Capacity) Share() float64 {
	if c.Limit == 0 {
		return 0
	}
	return float64(c.Used+c.Reserved) / float64(c.Limit)
}

// Full reports whether intake must stop.
func (c Capacity) Full() bool { return c.Share() >= fullAt }

func (c *Capacity) lowerLimit(limit int64, name phrase.Phrase) {
	if limit > 0 && (c.Limit == 0 || limit < c.Limit) {
		c.Limit, c.LimitedBy = limit, name
	}
}

// Footprint is what an event of this size will take up, in EVENTS and then in the ledger.
func (b *Bus) Footprint(size int) int64 {
	return int64(size*b.Settings.Replicas) + b.reserve(int64(size))
}

// reserve allows for a record doubling when it is stored as text.
func (b *Bus) reserve(size int64) int64 { return (2*size + runOverhead) * int64(b.Settings.Replicas) }

// Capacity measures the store. maxStorage is nats.max_storage as the config has it now.
func (b *Bus) Capacity(ctx context.Context, maxStorage config.Size) (Capacity, error) {
	account, err := b.JS.AccountInfo(ctx)
	if err != nil {
		return Capacity{}, err
	}
	c := Capacity{Used: int64(account.Store)}
	c.lowerLimit(int64(maxStorage), phrase.Verbatim("nats.max_storage"))
	c.lowerLimit(account.Limits.MaxStore, phrase.New("capacity.account"))
	// A tier's limit counts one replica.
	tier := account.Tiers[fmt.Sprint("R", b.Settings.Replicas)]
	c.lowerLimit(tier.Limits.MaxStore*int64(b.Settings.Replicas), phrase.New("capacity.account"))
	if b.embedded != nil {
		disk, err := b.Disk()
		if err != nil {
			return Capacity{}, fmt.Errorf("cannot measure the disk: %w", err)
		}
		c.lowerLimit(max(1, c.Used+disk.Free-disk.Reserved(ForNewRuns)), phrase.New("capacity.disk"))
	}
	count, size, err := b.unclassified(ctx)
	c.Reserved = count * b.reserve(size)
	return c, err
}

// unclassified counts the events that the classifier has not finished, and returns the average size of an event.
func (b *Bus) unclassified(ctx context.Context) (count, size int64, err error) {
	stream, err := b.JS.Stream(ctx, Events)
	if err != nil {
		return 0, 0, err
	}
	state := stream.CachedInfo().State
	size = int64(state.Bytes / max(1, state.Msgs))
	consumer, err := stream.Consumer(ctx, Classifier)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		return int64(state.Msgs), size, nil
	} else if err != nil {
		return 0, 0, err
	}
	info := consumer.CachedInfo()
	return int64(info.NumPending) + int64(info.NumAckPending), size, nil
}

const (
	maxResults = 2 << 20
	// headerRoom is for a message's headers, which count towards max_payload.
	headerRoom = 1 << 10
)

// Limits are the sizes, in bytes, under which a run's record always fits in one message.
type Limits struct {
	// Record bounds a request's body, and one record of it as JSON.
	Record int
	// Results bounds the results of all the steps of one run together.
	Results int
	// Run bounds a stored run.
	Run int
}

// Limits says what fits on this server. Record is max_body unless the server's max_payload is too small for that.
func (b *Bus) Limits(maxBody config.Size) Limits {
	return limitsFor(int(b.Conn.MaxPayload()), int(maxBody))
}

// limitsFor divides the size of a message among the parts of a run. Stored as text, JSON at most doubles; a run holds two records (the
// first and a later one) and its results, and a tenth is left for its history.
func limitsFor(maxPayload, maxBody int) Limits {
	results := min(maxResults, maxPayload*15/100)
	return Limits{Record: min(maxBody, (maxPayload*9/10-2*results)/4), Results: results, Run: maxPayload - headerRoom}
}
