package group

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A stager sends a batch of one stream's messages, of which the server stores none before the commit.
type stager func([]*nats.Msg) committer

// A committer stores a staged batch, all or none, and returns the last of its consecutive sequences.
type committer func() (last uint64, err error)

// A Client is how a Group reaches the server.
type Client struct {
	Conn *nats.Conn
	// Publish stores one message and waits for the stream's acknowledgement.
	Publish func(context.Context, *nats.Msg) (*jetstream.PubAck, error)
}

func (c Client) stage(msgs []*nats.Msg) committer {
	id := rand.Text()
	member := func(i int) *nats.Msg {
		header := nats.Header{} // a copy, since after a refusal the message is sent again without these
		maps.Copy(header, msgs[i].Header)
		header.Set(server.JSBatchId, id)
		header.Set(server.JSBatchSeq, strconv.Itoa(i+1))
		return &nats.Msg{Subject: msgs[i].Subject, Header: header, Data: msgs[i].Data}
	}
	for i := range len(msgs) - 1 {
		if err := c.Conn.PublishMsg(member(i)); err != nil {
			return failing(err)
		}
	}
	return func() (uint64, error) {
		last := member(len(msgs) - 1)
		last.Header.Set(server.JSBatchCommit, "1")
		ack, err := c.Publish(context.Background(), last)
		if err != nil {
			return 0, err
		}
		return ack.Sequence, nil
	}
}

func failing(err error) committer { return func() (uint64, error) { return 0, err } }

// refusedWhole reports whether err is one that comes before any of a batch is stored.
func refusedWhole(err error) bool {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return slices.Contains(refusals, server.ErrorIdentifier(api.ErrorCode))
	}
	return errors.Is(err, errUnlogged)
}

var refusals = []server.ErrorIdentifier{
	server.JSStreamWrongLastSequenceErrF, server.JSStreamWrongLastSequenceConstantErr, server.JSAtomicPublishDisabledErr,
	server.JSAtomicPublishIncompleteBatchErr, server.JSAtomicPublishContainsDuplicateMessageErr,
	server.JSStreamDuplicateMessageConflict, server.JSAtomicPublishTooManyInflight,
}
