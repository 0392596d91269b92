package bus

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// pullWithin passes up to n messages to take as they come. It returns when all have come, when the next would make
// them more than so many bytes, or after some seconds.
//
// It is jetstream's Fetch, but for one thing. A cluster (nats-server 2.15.3) says that such a pull has ended while its
// last messages still wait for a quorum. Fetch then drops them, and they come again only after the ack wait.
func (b *Bus) pullWithin(ctx context.Context, stream, consumer string, n, bytes int, take func(*nats.Msg, *nats.MsgMetadata)) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	replies := make(chan *nats.Msg, n+1)
	inbox, err := b.Conn.ChanSubscribe(b.Conn.NewInbox(), replies)
	if err != nil {
		return err
	}
	defer inbox.Unsubscribe() //nolint:errcheck // it ends with the connection anyway
	request, _ := json.Marshal(server.JSApiConsumerGetNextRequest{Batch: n, MaxBytes: bytes, Expires: requestTimeout * 9 / 10})
	if err := b.Conn.PublishRequest(fmt.Sprintf(server.JSApiRequestNextT, stream, consumer), inbox.Subject, request); err != nil {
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
			take(msg, meta)
		} else if unsent, err := strconv.Atoi(msg.Header.Get(server.JSPullRequestPendingMsgs)); err == nil {
			n -= unsent
		} else {
			return fmt.Errorf("NATS ended a pull with %s %s", msg.Header.Get("Status"), msg.Header.Get("Description"))
		}
	}
	return nil
}
