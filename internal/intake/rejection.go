package intake

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
)

// MaxRejectedBytes is the most that one source may keep in REJECTED. The oldest go first.
const MaxRejectedBytes = 64 << 20

const (
	headerReason  = "Motlan-Reason"
	headerPhrase  = "Motlan-Phrase"
	headerHeaders = "Motlan-Request-Headers"
	headerSalt    = "Motlan-Salt"
	headerProofs  = "Motlan-Proofs"
	headerSize    = "Motlan-Body-Size"
	// JetStream cannot cap a subject's bytes. So each message says where it starts and ends in a
	// running total for its subject, and the first and the last together give the subject's size.
	headerStart = "Motlan-Start"
	headerEnd   = "Motlan-End"

	// storeOverhead covers those two headers and the file store's framing.
	storeOverhead = 200
)

// A Rejection is a request that failed verification. Anyone may have sent it.
type Rejection struct {
	// Shop is the shop's stored name.
	Shop, Source, Platform string
	// Reason is in English. Phrase is the same as data, and may be zero if another release stored the request.
	Reason string
	Phrase phrase.Phrase
	// Request has no proofs and no body if it can never be verified, or was too large to keep.
	Request platform.RedactedRequest

	// Set once it is stored.
	Size       int // of the body as it was received
	Sequence   uint64
	ReceivedAt time.Time
}

// StoreRejection stores r, and first removes its source's oldest rejections if they would exceed budget bytes.
func StoreRejection(ctx context.Context, b *bus.Bus, r Rejection, budget int64) error {
	stream, err := b.JS.Stream(ctx, bus.Rejected)
	if err != nil {
		return err
	}
	for {
		msg := r.message(budget)
		size := int64(msg.Size() + storeOverhead)
		last, err := stream.GetLastMsgForSubject(ctx, msg.Subject)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			last = &jetstream.RawStreamMsg{}
		} else if err != nil {
			return err
		}
		start := number(last.Header, headerEnd)
		if err := evict(ctx, stream, msg.Subject, start+size-budget, last.Sequence); err != nil {
			return err
		}
		msg.Header.Set(headerStart, fmt.Sprint(start))
		msg.Header.Set(headerEnd, fmt.Sprint(start+size))
		msg.Header.Set(jetstream.ExpectedLastSubjSeqHeader, fmt.Sprint(last.Sequence))
		_, err = b.Publish(ctx, msg)
		if !bus.IsConflict(err) {
			return err
		}
	}
}

// StoreMovedRejection stores a message of another installation's REJECTED. It was within that one's caps, and this
// one's apply from the source's next rejection.
func StoreMovedRejection(ctx context.Context, b *bus.Bus, msg *jetstream.RawStreamMsg) error {
	return StoreRejection(ctx, b, rejectionFrom(msg), math.MaxInt32)
}

// evict removes the subject's messages, up to last, that start before floor in its running total.
func evict(ctx context.Context, stream jetstream.Stream, subject string, floor int64, last uint64) error {
	if floor <= 0 {
		return nil
	}
	var through uint64
	err := bus.Scan(ctx, stream, subject, 1, func(msg *jetstream.RawStreamMsg) bool {
		old := msg.Sequence <= last && number(msg.Header, headerStart) < floor
		if old {
			through = msg.Sequence
		}
		return old
	})
	if err != nil || through == 0 {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(subject), jetstream.WithPurgeSequence(through+1))
}

func (r Rejection) message(budget int64) *nats.Msg {
	size := len(r.Request.Body)
	if len(r.Request.Proofs) == 0 || int64(size) > budget/8 { // one request must not evict all the others
		r.Request.Proofs, r.Request.Body = nil, nil
	}
	reason, _ := r.Phrase.MarshalBinary() // without it, Reason is shown
	return &nats.Msg{Subject: bus.RejectedSubject(r.Shop, r.Source), Data: r.Request.Body, Header: nats.Header{
		bus.HeaderFormat: {fmt.Sprint(kv.Format)}, bus.HeaderPlatform: {r.Platform}, headerReason: {r.Reason},
		headerHeaders: {url.Values(r.Request.Header).Encode()}, headerSize: {fmt.Sprint(size)},
		headerPhrase: {base64.StdEncoding.EncodeToString(reason)},
		headerSalt:   {r.Request.Salt}, headerProofs: {strings.Join(r.Request.Proofs, " ")},
	}}
}

func rejectionFrom(msg *jetstream.RawStreamMsg) Rejection {
	tokens := strings.Split(msg.Subject, ".")
	header, _ := url.ParseQuery(msg.Header.Get(headerHeaders))
	var reason phrase.Phrase
	data, _ := base64.StdEncoding.DecodeString(msg.Header.Get(headerPhrase))
	if reason.UnmarshalBinary(data) != nil || reason.String() != msg.Header.Get(headerReason) {
		reason = phrase.Phrase{} // this release does not have its text
	}
	return Rejection{
		Shop: tokens[2], Source: tokens[3], Platform: msg.Header.Get(bus.HeaderPlatform), Reason: msg.Header.Get(headerReason),
		Phrase: reason,
		Request: platform.RedactedRequest{
			Header: http.Header(header), Body: msg.Data,
			Salt: msg.Header.Get(headerSalt), Proofs: strings.Fields(msg.Header.Get(headerProofs)),
		},
		Size: int(number(msg.Header, headerSize)), Sequence: msg.Sequence, ReceivedAt: msg.Time,
	}
}

func number(header nats.Header, name string) int64 {
	n, _ := strconv.ParseInt(header.Get(name), 10, 64)
	return n
}

// eachRejection calls handle on a source's rejections, oldest first, and removes those for which it returns true.
func eachRejection(ctx context.Context, b *bus.Bus, shop, source string, handle func(Rejection) (bool, error)) error {
	stream, err := b.JS.Stream(ctx, bus.Rejected)
	if err != nil {
		return err
	}
	last := stream.CachedInfo().State.LastSeq // a flood must not keep this going
	var failure error
	err = bus.Scan(ctx, stream, bus.RejectedSubject(shop, source), 1, func(msg *jetstream.RawStreamMsg) bool {
		if msg.Sequence > last {
			return false
		}
		var done bool
		if done, failure = handle(rejectionFrom(msg)); done {
			_ = stream.DeleteMsg(ctx, msg.Sequence) // one that stays is a duplicate next time
		}
		return failure == nil
	})
	return cmp.Or(err, failure)
}

// DiscardRejections removes all of a source's rejections.
func DiscardRejections(ctx context.Context, b *bus.Bus, shop, source string) error {
	stream, err := b.JS.Stream(ctx, bus.Rejected)
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(bus.RejectedSubject(shop, source)))
}
