package bus

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// A stager sends a batch of one stream's messages, of which the server stores none before the commit.
type stager func([]*nats.Msg) committer

// A committer stores a staged batch, all or none, and returns the last of its consecutive sequences.
type committer func() (last uint64, err error)

func (b *Bus) stageBatch(msgs []*nats.Msg) committer {
	id := rand.Text()
	member := func(i int) *nats.Msg {
		header := nats.Header{} // its own, since after a refusal the message goes again, alone
		maps.Copy(header, msgs[i].Header)
		header.Set(server.JSBatchId, id)
		header.Set(server.JSBatchSeq, strconv.Itoa(i+1))
		return &nats.Msg{Subject: msgs[i].Subject, Header: header, Data: msgs[i].Data}
	}
	for i := range len(msgs) - 1 {
		if err := b.Conn.PublishMsg(member(i)); err != nil {
			return failing(err)
		}
	}
	return func() (uint64, error) {
		last := member(len(msgs) - 1)
		last.Header.Set(server.JSBatchCommit, "1")
		ack, err := b.publish(context.Background(), last)
		if err != nil {
			return 0, err
		}
		return ack.Sequence, nil
	}
}

func failing(err error) committer { return func() (uint64, error) { return 0, err } }

// refusedWhole reports whether err is one that comes before any of a batch is stored.
func refusedWhole(err error) bool {
	return errors.Is(err, errUnlogged) || hasCode(err, codeWrongLastSequence, codeWrongLastSequenceConstant,
		codeBatchesDisabled, codeBatchIncomplete, codeBatchHasDuplicate)
}

// withoutBatchHeaders removes what a message kept from its batch, which means nothing in another store.
func withoutBatchHeaders(header nats.Header) nats.Header {
	for _, name := range []string{server.JSBatchId, server.JSBatchSeq, server.JSBatchCommit} {
		header.Del(name)
	}
	return header
}
