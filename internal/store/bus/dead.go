package bus

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// AdvisoryPrefix begins the subject of the server's advisory that a job ran out of deliveries.
const AdvisoryPrefix = "$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES." + Jobs + "."

const advisorySubjects = AdvisoryPrefix + "*"

// PublishDeadLetter announces a death. Copies within two minutes are dropped.
func (b *Bus) PublishDeadLetter(ctx context.Context, letter *pb.DeadLetter) error {
	data, err := kv.Marshal(letter)
	if err != nil {
		return err
	}
	_, err = b.Publish(ctx, &nats.Msg{
		Subject: "motlan.dead." + letter.Shop + "." + letter.Flow, Data: data,
		Header: nats.Header{jetstream.MsgIDHeader: {fmt.Sprintf("%s.%d", letter.Run, letter.Death)}},
	})
	return err
}
