// Package phrase keeps a message as data, so that whoever shows it can word it in the reader's language.
// It also holds the texts of the pages and the notices, and formats their numbers, spans and times.
// The texts are in text/, two files for each topic.
package phrase

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// verbatim is the id of a text that is the same in every language.
const verbatim = "verbatim"

// A Phrase names a text and the values for its holes. It is also an error, in English. The zero Phrase says nothing.
type Phrase struct{ stored *pb.Phrase }

// New returns the text with this id, its holes filled from pairs of a name and a value.
func New(id string, pairs ...any) Phrase {
	p := &pb.Phrase{Id: id, Values: map[string]string{}}
	for pair := range slices.Chunk(pairs, 2) {
		p.Values[fmt.Sprint(pair[0])] = fmt.Sprint(pair[1])
	}
	return Phrase{p}
}

// Verbatim returns a text that is not translated, such as a user's own message.
func Verbatim(text string) Phrase {
	if text == "" {
		return Phrase{}
	}
	return New(verbatim, "Text", text)
}

// Of returns the Phrase that err is, or else err's own text. A wrapper's English words would be lost in
// translation, so they stay in front of the Phrase that it wraps.
func Of(err error) Phrase {
	if err == nil {
		return Phrase{}
	}
	inner, found := errors.AsType[Phrase](err)
	if !found {
		return Verbatim(err.Error())
	}
	prefix, wrapped := strings.CutSuffix(err.Error(), inner.Error())
	switch {
	case !wrapped:
		return Verbatim(err.Error())
	case prefix == "":
		return inner
	}
	return New("prefixed", "Text", strings.TrimSpace(prefix)).Because(inner)
}

// Because returns p with causes, which fill its text's {{.Cause}}, separated by semicolons.
func (p Phrase) Because(causes ...error) Phrase {
	with := &pb.Phrase{Id: p.stored.Id, Values: p.stored.Values}
	for _, cause := range causes {
		if inner := Of(cause); !inner.IsZero() {
			with.Causes = append(with.Causes, inner.stored)
		}
	}
	return Phrase{with}
}

// Join returns the phrases that say something, separated by semicolons.
func Join(phrases ...error) Phrase {
	switch joined := New("joined").Because(phrases...); len(joined.stored.Causes) {
	case 0:
		return Phrase{}
	case 1:
		return Phrase{joined.stored.Causes[0]}
	default:
		return joined
	}
}

// ID names the text.
func (p Phrase) ID() string { return p.stored.GetId() }

// Value returns what fills the hole of this name in p, or else in the last of its causes that has one.
func (p Phrase) Value(name string) string {
	value := p.stored.GetValues()[name]
	for _, cause := range slices.Backward(p.stored.GetCauses()) {
		value = cmp.Or(value, Phrase{cause}.Value(name))
	}
	return value
}

// Key is the same for two phrases that have the same ids and values, whatever their wording.
// The Key of a Verbatim is its text.
func (p Phrase) Key() string {
	if p.IsZero() || p.ID() == verbatim {
		return p.Value("Text")
	}
	causes := make([]string, len(p.stored.Causes))
	for i, cause := range p.stored.Causes {
		causes[i] = Phrase{cause}.Key()
	}
	return fmt.Sprintf("%s %q %q", p.ID(), p.stored.Values, causes) // fmt sorts a map's keys
}

// IsZero reports whether p says nothing.
func (p Phrase) IsZero() bool { return p.stored == nil }

// String returns p in English.
func (p Phrase) String() string { return p.In(English) }

func (p Phrase) Error() string { return p.String() }

// Map returns a copy of p with change applied to each value, its causes' included.
func (p Phrase) Map(change func(value string) string) Phrase {
	if p.IsZero() {
		return p
	}
	changed := &pb.Phrase{Id: p.stored.Id, Values: make(map[string]string, len(p.stored.Values))}
	for name, value := range p.stored.Values {
		changed.Values[name] = change(value)
	}
	for _, cause := range p.stored.Causes {
		changed.Causes = append(changed.Causes, Phrase{cause}.Map(change).stored)
	}
	return Phrase{changed}
}

// Stored returns p for a record that keeps its English text beside it. It is nil if that text says it all.
func (p Phrase) Stored() *pb.Phrase {
	if p.ID() == verbatim {
		return nil
	}
	return p.stored
}

// MarshalBinary encodes p. The zero Phrase has no bytes.
func (p Phrase) MarshalBinary() ([]byte, error) {
	return proto.MarshalOptions{}.MarshalAppend([]byte{}, p.stored)
}

// UnmarshalBinary decodes what MarshalBinary wrote.
func (p *Phrase) UnmarshalBinary(data []byte) error {
	if *p = (Phrase{}); len(data) == 0 {
		return nil
	}
	p.stored = new(pb.Phrase)
	return proto.Unmarshal(data, p.stored)
}

// A Record stores a reason: in English, and as data where it can be translated.
type Record interface {
	GetReason() string
	GetPhrase() *pb.Phrase
}

// From returns the reason in a record.
func From(record Record) Phrase {
	if stored := record.GetPhrase(); stored != nil && known(stored) {
		return Phrase{stored}
	}
	return Verbatim(record.GetReason())
}
