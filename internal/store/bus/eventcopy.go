package bus

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// copyMark ends the event's ID in the message id of a copy.
const copyMark = "."

// PublishCopy stores an event that the dedup window has dropped for first, unless first is still the last of its source.
// Copies that come together are mostly stored once.
func (b *Bus) PublishCopy(ctx context.Context, e Event, first Stored) error {
	last, err := b.lastSequenceOf(ctx, EventSubject(e.Shop, e.Source))
	suffix := fmt.Sprint(copyMark, last)
	if hasCode(err, codeWrongLastSequenceConstant) { // a cluster is storing another just now
		suffix = copyMark + rand.Text()
	} else if err != nil || last == first.Sequence {
		return err
	}
	_, err = b.publishEvent(ctx, e, first.ID, suffix)
	return err
}

// lastSequenceOf is 0 for a subject with no message. A cluster's receiver may not read events, so it publishes with an
// expectation that cannot hold: the server's refusal names the sequence.
func (b *Bus) lastSequenceOf(ctx context.Context, subject string) (uint64, error) {
	const never = "1000000000000000000"
	_, err := b.Publish(ctx, &nats.Msg{Subject: subject, Header: nats.Header{jetstream.ExpectedLastSubjSeqHeader: {never}}})
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == codeWrongLastSequence {
		return strconv.ParseUint(strings.TrimPrefix(refusal.Description, "wrong last sequence: "), 10, 64)
	}
	return 0, err
}
