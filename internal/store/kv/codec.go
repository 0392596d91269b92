package kv

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Format is the version of the stored records that this release writes.
const Format = 4

// ErrUnreadable marks a record that reading again will not help with.
var ErrUnreadable = errors.New("cannot be read")

// A Record is a message with a format version.
type Record interface {
	proto.Message
	GetFormat() uint32
}

// Marshal stamps record with Format and writes it as JSON, so that the nats CLI shows readable text.
func Marshal(record Record) ([]byte, error) {
	message := record.ProtoReflect()
	message.Set(message.Descriptor().Fields().ByName("format"), protoreflect.ValueOfUint32(Format))
	return json.Marshal(record, asProtoJSON)
}

// Unmarshal reads what Marshal wrote. Its errors quote none of the data.
func Unmarshal(data []byte, record Record) error {
	name := record.ProtoReflect().Descriptor().Name()
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, record); err != nil {
		return fmt.Errorf("a stored %s %w: it is damaged", name, ErrUnreadable)
	}
	if record.GetFormat() > Format {
		return fmt.Errorf("a stored %s %w: a newer Motlan wrote it, in format %d; upgrade this one",
			name, ErrUnreadable, record.GetFormat())
	}
	return nil
}
