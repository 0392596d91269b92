package bus

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An event's fields are stored in headers, percent-encoded since a sender chose them.
const (
	HeaderFormat      = "Motlan-Format"
	HeaderPlatform    = "Motlan-Platform"
	headerType        = "Motlan-Event-Type"
	headerDelivery    = "Motlan-Delivery"
	headerContentType = "Motlan-Content-Type"
	headerRest        = "Motlan-Rest"
)

// An Event is a verified request.
type Event struct {
	// Shop is the shop's stored name.
	Shop, Source, Platform string
	// Type and Delivery are the platform's name for the event and its id for the delivery, where it gives them.
	Type, Delivery string
	ContentType    string
	Body           []byte

	// Set once the event is stored.
	ID         string
	Sequence   uint64
	ReceivedAt time.Time
	// Copy says that PublishCopy stored it, so an earlier event has the same ID.
	Copy bool
	// Rest is set in what is kept of a batch after an erasure. Body is then a list of its records with their types.
	Rest bool `json:",omitempty"`
	// Moved says that another installation received it, and that PublishMoved stored it.
	Moved bool
}

// Hash covers all that a flow can see, so the dedup window only drops true copies. It is the event's ID.
func (e Event) Hash() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q ", e.Shop, e.Source, e.Type, e.Delivery)
	hash.Write(e.Body)
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Input says where the event's record at position came from.
func (e Event) Input(position int) *pb.Input {
	return &pb.Input{
		Source: e.Source, EventId: e.ID, EventType: e.Type, EventSequence: e.Sequence,
		Position: uint32(position), ReceivedAt: timestamppb.New(e.ReceivedAt), Delivery: e.Delivery, Moved: e.Moved,
	}
}

// EventSubject is where a source's events are stored.
func EventSubject(shop, source string) string { return "motlan.events." + shop + "." + source }

// Stored is the stream's acknowledgement that an event is on disk.
type Stored struct {
	ID        string
	Sequence  uint64
	Duplicate bool
}

// PublishEvent stores an event.
func (b *Bus) PublishEvent(ctx context.Context, e Event) (Stored, error) {
	return b.publishEvent(ctx, e, e.Hash(), "")
}

func (b *Bus) publishEvent(ctx context.Context, e Event, id, suffix string) (Stored, error) {
	msg := e.message()
	msg.Header.Set(jetstream.MsgIDHeader, id+suffix)
	at, err := b.publishInGroup(ctx, Events, id+suffix, msg)
	return Stored{id, at.Sequence, at.Duplicate}, err
}

func (e Event) message() *nats.Msg {
	header := nats.Header{HeaderFormat: {fmt.Sprint(kv.Format)}}
	for name, value := range map[string]string{
		HeaderPlatform: e.Platform, headerType: e.Type, headerDelivery: e.Delivery, headerContentType: e.ContentType,
	} {
		if value != "" {
			header.Set(name, strings.ReplaceAll(url.PathEscape(value), "%2F", "/"))
		}
	}
	if e.Rest {
		header.Set(headerRest, "true")
	}
	return &nats.Msg{Subject: EventSubject(e.Shop, e.Source), Header: header, Data: e.Body}
}

// Event reads a stored event, or else the copy that is kept of it. With neither it gives jetstream.ErrMsgNotFound.
func (b *Bus) Event(ctx context.Context, sequence uint64) (Event, error) {
	stream, err := b.JS.Stream(ctx, Events)
	if err != nil {
		return Event{}, err
	}
	msg, err := stream.GetMsg(ctx, sequence)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		if kept, err := b.KeptEvent(ctx, sequence); !errors.Is(err, kv.ErrNotFound) {
			return kept, err
		}
	}
	if err != nil {
		return Event{}, err
	}
	return EventOf(msg), nil
}

// EventOf reads a message of EVENTS.
func EventOf(msg *jetstream.RawStreamMsg) Event {
	field := func(name string) string {
		value, _ := url.PathUnescape(msg.Header.Get(name))
		return strings.ToValidUTF8(value, "\ufffd")
	}
	tokens := strings.Split(msg.Subject, ".")
	id, _, copied := strings.Cut(field(jetstream.MsgIDHeader), copyMark)
	e := Event{
		Shop: tokens[2], Source: tokens[3], Platform: field(HeaderPlatform),
		Type: field(headerType), Delivery: field(headerDelivery), ContentType: field(headerContentType), Body: msg.Data,
		ID: id, Sequence: msg.Sequence, ReceivedAt: msg.Time, Copy: copied, Rest: field(headerRest) != "",
	}
	if o, moved := originOf(msg); moved {
		e.ID, e.ReceivedAt, e.Copy, e.Moved = o.id, time.Unix(0, o.received), o.copy, true
	}
	return e
}

// MaxFindings is how many findings a caller of PublishVerdict keeps at most.
const MaxFindings = 1000

// PublishVerdict stores what became of an event.
func (b *Bus) PublishVerdict(ctx context.Context, e Event, findings []*pb.Finding) error {
	data, err := kv.Marshal(&pb.Verdict{EventId: e.ID, EventSequence: e.Sequence, Findings: findings})
	if err != nil {
		return err
	}
	_, err = b.publishInGroup(ctx, Verdicts, e.ID, &nats.Msg{Subject: "motlan.verdicts." + e.Shop + "." + e.Source, Data: data})
	return err
}
