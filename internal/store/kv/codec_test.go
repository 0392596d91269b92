package kv

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A field of a kind that Marshal writes wrongly, such as a oneof, fails here as soon as a .proto file has one.
func TestEveryRecordIsWrittenAsProtojsonWould(t *testing.T) {
	random, kinds := rand.New(rand.NewPCG(1, 2)), 0
	for kind := range protoregistry.GlobalTypes.RangeMessages {
		if _, isRecord := kind.Zero().Interface().(Record); !isRecord {
			continue
		}
		kinds++
		for range 30 {
			record, read := kind.New().Interface().(Record), kind.New().Interface().(Record)
			fill(record.ProtoReflect(), random, 3)
			data, err := Marshal(record)
			require.NoError(t, err)
			require.JSONEq(t, protojson.MarshalOptions{UseProtoNames: true}.Format(record), string(data))
			require.NoError(t, Unmarshal(data, read))
			require.True(t, proto.Equal(record, read), "%s", data)
		}
	}
	require.Greater(t, kinds, 10)
}

func TestWhatCouldNotBeReadBackIsNotWritten(t *testing.T) {
	for _, r := range []*pb.Run{{Key: "\xff"}, {CreatedAt: &timestamppb.Timestamp{Seconds: math.MaxInt64}}} {
		_, err := Marshal(r)
		require.Error(t, err)
	}
}

// fill sets about half of a message's fields.
func fill(m protoreflect.Message, random *rand.Rand, depth int) {
	if t, isTime := m.Interface().(*timestamppb.Timestamp); isTime {
		t.Seconds, t.Nanos = random.Int64N(1<<33), pick[int32](random, 0, 123_000_000, 123_456_789)
		return
	}
	for i := range m.Descriptor().Fields().Len() {
		switch field := m.Descriptor().Fields().Get(i); {
		case depth == 0 || random.IntN(2) == 0:
		case field.IsMap():
			entries := m.Mutable(field).Map()
			for range random.IntN(3) {
				key := valueOf(field.MapKey(), protoreflect.Value{}, random, depth).MapKey()
				entries.Set(key, valueOf(field.MapValue(), entries.NewValue(), random, depth))
			}
		case field.IsList():
			list := m.Mutable(field).List()
			for range random.IntN(3) {
				list.Append(valueOf(field, list.NewElement(), random, depth))
			}
		default:
			m.Set(field, valueOf(field, m.NewField(field), random, depth))
		}
	}
}

func valueOf(field protoreflect.FieldDescriptor, blank protoreflect.Value, random *rand.Rand, depth int) protoreflect.Value {
	if field.Message() != nil {
		fill(blank.Message(), random, depth-1)
		return blank
	}
	if field.Enum() != nil { // one more than there are
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(random.IntN(field.Enum().Values().Len() + 1)))
	}
	text := pick(random, "", "Đơn <số> 1 & 2", `{"a":"\\"}`, "\x00\n\u2028😀")
	return map[protoreflect.Kind]protoreflect.Value{
		protoreflect.BoolKind:    protoreflect.ValueOfBool(pick(random, false, true)),
		protoreflect.StringKind:  protoreflect.ValueOfString(text),
		protoreflect.BytesKind:   protoreflect.ValueOfBytes([]byte(text)),
		protoreflect.Int32Kind:   protoreflect.ValueOfInt32(pick[int32](random, 0, math.MinInt32)),
		protoreflect.Uint32Kind:  protoreflect.ValueOfUint32(pick[uint32](random, 0, math.MaxUint32)),
		protoreflect.Int64Kind:   protoreflect.ValueOfInt64(pick[int64](random, 0, math.MinInt64)),
		protoreflect.Uint64Kind:  protoreflect.ValueOfUint64(pick[uint64](random, 0, math.MaxUint64)),
		protoreflect.Fixed64Kind: protoreflect.ValueOfUint64(random.Uint64()),
		protoreflect.DoubleKind:  protoreflect.ValueOfFloat64(pick(random, 0, 0.1, 1e300, math.Inf(1), math.NaN())),
	}[field.Kind()]
}

func pick[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }
