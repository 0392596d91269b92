package bus

import (
	"context"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const inquirySubject = "motlan.inquiries"

// Inquire asks any one classifier for the state of an event's runs.
func (b *Bus) Inquire(ctx context.Context, inquiry *pb.Inquiry) (*pb.Report, error) {
	data, err := kv.Marshal(inquiry)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	reply, err := b.Conn.RequestWithContext(ctx, inquirySubject, data)
	if err != nil {
		return nil, err
	}
	report := new(pb.Report)
	return report, kv.Unmarshal(reply.Data, report)
}

// AnswerInquiries answers each inquiry on a goroutine of its own, until ctx ends. Its callers, in every process, share the work.
// When answer fails the asker gets an empty reply, which it cannot read, and so asks again.
func (b *Bus) AnswerInquiries(ctx context.Context, answer func(*pb.Inquiry) (*pb.Report, error)) error {
	subscription, err := b.Conn.QueueSubscribeSync(inquirySubject, Classifier)
	if err != nil {
		return err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // it fails only once the connection is closed
	var answering sync.WaitGroup
	defer answering.Wait()
	for {
		msg, err := subscription.NextMsgWithContext(ctx)
		if err != nil {
			return err
		}
		answering.Go(func() { _ = msg.Respond(replyTo(msg, answer)) }) // the asker will ask again
	}
}

func replyTo(msg *nats.Msg, answer func(*pb.Inquiry) (*pb.Report, error)) []byte {
	inquiry := new(pb.Inquiry)
	if kv.Unmarshal(msg.Data, inquiry) != nil {
		return nil
	}
	report, err := answer(inquiry)
	if err != nil {
		return nil
	}
	data, _ := kv.Marshal(report)
	return data
}
