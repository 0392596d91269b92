// Package mask takes secrets and personal data out of what people and logs are shown.
//
// A value is shown because it is known to be harmless: its field holds an order's id, a SKU, an amount, a state or a
// time, and it has that shape; or the flow says so. Fields whose names look personal are only a second guard, for a
// phone that has been copied into an order's code.
package mask

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// Hidden stands in place of personal data.
const Hidden = "***"

const maxReason = 400

// A Choice is what a flow adds to the default rules.
type Choice struct {
	// Hidden and Shown hold the values of its `mask` and its `show`. Hidden wins.
	Hidden, Shown []any
	// Wording is the config's own text, whose words are nobody's data.
	Wording []string
}

// A Masker knows an installation's secrets, and which values of one run are harmless.
type Masker struct {
	secrets *strings.Replacer
	known   func() *known
}

// New returns a Masker for record and for what is made of it. Both record and choice may be nil.
func New(secrets []string, record any, choice *Choice) *Masker {
	if choice == nil {
		choice = new(Choice)
	}
	return &Masker{SecretHider(secrets), sync.OnceValue(func() *known { return learn(record, choice) })}
}

// Value returns a masked copy of JSON that came from outside: a record, a result or a callback.
func (m *Masker) Value(value any) any {
	return m.copy(value, place{}, func(any, place) any { return Hidden })
}

// Sent returns a masked copy of what a flow has made: a request, or a text for people. Within a text, the flow's own
// words, harmless values and small numbers stay. So it is safe even if the record behind the text is gone.
func (m *Masker) Sent(value any) any {
	// A text that stands alone is never taken whole for a code: it may be a path with a name in it.
	return m.copy(value, place{kind: otherKind}, func(leaf any, at place) any {
		if at.classOf(leaf) == personal {
			return Hidden
		}
		return m.within(leaf, func(t *text) { m.known().hideAllBut(t, isSmallNumber) })
	})
}

// Refusal returns a masked copy of a reply that is no success. The destination's own words stay, without the
// record's values, and so do the codes that it names.
func (m *Masker) Refusal(value any) any {
	return m.copy(value, place{}, func(leaf any, at place) any {
		if !at.explains(leaf) {
			return Hidden
		}
		return m.within(leaf, m.known().hidePrivate)
	})
}

// Text masks the words of a destination, an error or a person. It hides secrets, each value of the record that is not
// harmless, and whatever reads as a phone, an email or an ID number.
func (m *Masker) Text(words string) string {
	return expr.Text(m.within(words, m.known().hidePrivate))
}

// Reason is Text on one line and cut to a length fit for a log or a message.
// It cuts after masking, since half a secret would not be recognised.
func (m *Masker) Reason(text string) string {
	return Clip(strings.Join(strings.Fields(m.Text(strings.ToValidUTF8(text, "?"))), " "), maxReason)
}

// Phrase is Reason for each value of p.
func (m *Masker) Phrase(p phrase.Phrase) phrase.Phrase { return p.Map(m.Reason) }

// Names returns a copy of users' JSON with its values as they are, and its fields named as in a masked copy.
func (m *Masker) Names(value any) any {
	return rebuild(value, place{}, m.fieldNames, func(leaf any, _ place) any { return leaf })
}

// fieldNames gives what to show for each name that holds a secret or personal data.
func (m *Masker) fieldNames(object map[string]any) map[string]string {
	shown := m.known().fieldNames(object)
	for name := range object {
		if safe := m.secrets.Replace(name); safe != name {
			shown[name] = safe
		}
	}
	return shown
}

// copy keeps each harmless string and number of value, and replaces any other with what mask makes of it.
func (m *Masker) copy(value any, at place, mask func(leaf any, at place) any) any {
	k := m.known()
	return rebuild(value, at, m.fieldNames, func(leaf any, at place) any {
		text := expr.Text(leaf)
		switch safe, inner := m.secrets.Replace(text), innerJSON(leaf); {
		case k.hidden[text]:
			return Hidden
		case inner != nil:
			return expr.Encode(m.copy(inner, at, mask))
		case safe == HiddenSecret, text == HiddenSecret:
			return HiddenSecret
		case !k.shows(leaf, at):
			return mask(leaf, at)
		case safe != text:
			return safe
		}
		return leaf
	})
}

// within returns leaf without its secrets and without the words that hide picks.
func (m *Masker) within(leaf any, hide func(*text)) any {
	whole := expr.Text(leaf)
	parts := strings.Split(m.secrets.Replace(whole), HiddenSecret)
	for i, part := range parts {
		t := textOf(unescaped(part))
		if hide(t); t.hidesAny() {
			parts[i] = t.String()
		}
	}
	if masked := strings.Join(parts, HiddenSecret); masked != whole {
		return masked
	}
	return leaf
}

// rebuild copies value, with the fields that rename picks renamed, and each string and number as visit gives it.
func rebuild(value any, at place, rename func(map[string]any) map[string]string, visit func(leaf any, at place) any) any {
	switch value := value.(type) {
	case nil, bool:
		return value
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = rebuild(item, at, rename, visit)
		}
		return list
	case map[string]any:
		object, renamed := make(map[string]any, len(value)), rename(value)
		for name, field := range value {
			shown, isData := renamed[name]
			if !isData {
				shown = name
			}
			object[shown] = rebuild(field, at.field(name), rename, visit)
		}
		return object
	}
	if value == "" {
		return value
	}
	return visit(value, at)
}

// innerJSON reads an object or a list that is inside a string, as in MISA's webhooks. It is nil for any other value.
func innerJSON(leaf any) any {
	text, _ := leaf.(string)
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil
	}
	inner, _ := expr.Decode([]byte(text))
	return inner
}

// Clip cuts text to at most limit characters.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}
