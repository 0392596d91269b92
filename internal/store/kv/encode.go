package kv

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// asProtoJSON makes package json write a generated struct in protobuf's JSON form, with the .proto file's names.
// It takes less time than protojson, and each order is stored three times.
var asProtoJSON = json.JoinOptions(
	jsonv1.OmitEmptyWithLegacySemantics(true), // which keeps a message that is set and empty
	json.Deterministic(true),
	json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(writeTime),
		json.MarshalToFunc(writeEnum),
		json.MarshalToFunc(writeFloat),
		json.MarshalToFunc(func(e *jsontext.Encoder, n *uint64) error { return writeText(e, strconv.FormatUint(*n, 10)) }),
		json.MarshalToFunc(func(e *jsontext.Encoder, n *int64) error { return writeText(e, strconv.FormatInt(*n, 10)) }),
	)),
)

func writeText(e *jsontext.Encoder, text string) error { return e.WriteToken(jsontext.String(text)) }

func writeTime(e *jsontext.Encoder, t *timestamppb.Timestamp) error {
	if err := t.CheckValid(); err != nil {
		return err
	}
	return writeText(e, t.AsTime().Format(time.RFC3339Nano))
}

func writeEnum(e *jsontext.Encoder, value protoreflect.Enum) error {
	if known := value.Descriptor().Values().ByNumber(value.Number()); known != nil {
		return writeText(e, string(known.Name()))
	}
	return e.WriteToken(jsontext.Int(int64(value.Number())))
}

// writeFloat spells out NaN and the infinities, which package json would refuse.
func writeFloat(e *jsontext.Encoder, f *float64) error { return e.WriteToken(jsontext.Float(*f)) }
