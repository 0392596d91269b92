package bus

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// pullBytes bounds one pull, unless a single message can be larger.
const pullBytes = 16 << 20

// Pull asks for up to n events and passes each to take as it comes. It returns when all have come,
// when the next would make them too many bytes, or after some seconds.
//
// It is jetstream's Fetch, but for one thing. A cluster (nats-server 2.15.3) says that such a pull has ended while its
// last messages still wait for a quorum. Fetch then drops them, and they come again only after the ack wait.
func (f Feed) Pull(ctx context.Context, n int, take func(Delivery)) error {
	b, bytes := f.bus, max(pullBytes, f.bus.MaxDelivery())
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	replies := make(chan *nats.Msg, n+1)
	inbox, err := b.Conn.ChanSubscribe(b.Conn.NewInbox(), replies)
	if err != nil {
		return err
	}
	defer inbox.Unsubscribe() //nolint:errcheck // it ends with the connection anyway
	request, _ := json.Marshal(server.JSApiConsumerGetNextRequest{Batch: n, MaxBytes: bytes, Expires: requestTimeout * 9 / 10})
	if err := b.Conn.PublishRequest(fmt.Sprintf(server.JSApiRequestNextT, Events, Classifier), inbox.Subject, request); err != nil {
		return err
	}
	for n > 0 && bytes > 0 {
		var msg *nats.Msg
		select {
		case msg = <-replies:
		case <-ctx.Done():
			if len(replies) == 0 {
				return nil
			}
			continue
		}
		if meta, err := msg.Metadata(); err == nil {
			n, bytes = n-1, bytes-msg.Size()
			stored := &jetstream.RawStreamMsg{
				Subject: msg.Subject, Header: msg.Header, Data: msg.Data, Sequence: meta.Sequence.Stream, Time: meta.Timestamp,
			}
			take(Delivery{EventOf(stored), int(meta.NumDelivered), replyReceipt{b.Conn, msg.Reply}})
		} else if unsent, err := strconv.Atoi(msg.Header.Get(server.JSPullRequestPendingMsgs)); err == nil {
			n -= unsent
		} else {
			return fmt.Errorf("NATS ended a pull with %s %s", msg.Header.Get("Status"), msg.Header.Get("Description"))
		}
	}
	return nil
}
