package mask

import (
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/expr"
)

// An Origin is a field of the record that a key or a label is made from.
type Origin struct {
	Path  []string
	Value any
	// OfPreset says that the platform keeps an id or a number of its own there, which may have any digits.
	OfPreset bool
}

// NamesOrder reports whether the value is an ordinary order number, date or the like: harmless in its field, or with the
// shape of an order number in a field that is not personal.
func (o Origin) NamesOrder() bool {
	switch o.Value.(type) {
	case nil, bool:
		return true
	case []any, map[string]any:
		return false
	}
	text := expr.Text(o.Value)
	at := placeOf(o.Path)
	switch c := at.classOf(o.Value); {
	case text == "":
		return true
	case c == personal, at.ofPerson:
		return false
	case o.OfPreset && !strings.ContainsAny(text, " @"):
		return true
	default: // of a number that may be personal, only the rest of the record can tell
		return c == harmless && !mayBePersonalNumber(text) || IsOrderNumber(text)
	}
}

func (o Origin) isPersonal() bool {
	at := placeOf(o.Path)
	return o.Value != nil && (at.ofPerson || at.kind == personKind || at.classOf(o.Value) == personal)
}

// keyPart is one value of a key that has several.
var keyPart = regexp.MustCompile(`[^\s,"\[\]]+`)

// Key masks a key or a label, in whole or in part. Harmless values and the flow's own words stay. So does what has the
// shape of an order number, unless one of origins is personal: a phone's last digits have that shape too.
func (m *Masker) Key(key string, origins ...Origin) string {
	k := m.known()
	fromPerson := slices.ContainsFunc(origins, func(o Origin) bool { return o.isPersonal() && !k.shown[expr.Text(o.Value)] })
	return expr.Text(m.within(key, func(t *text) {
		if fromPerson {
			k.hideAllBut(t, func(string) bool { return false })
			return
		}
		k.hideValues(t, IsOrderNumber)
		for _, part := range keyPart.FindAllStringIndex(t.source, -1) {
			words := t.in(span{part[0], part[1]})
			if IsOrderNumber(t.source[part[0]:part[1]]) {
				continue
			}
			for i, w := range words {
				words[i].hidden = w.hidden || !w.safe && !k.isPlain(t.folded[w.inFolded.start:w.inFolded.end])
			}
		}
	}))
}

// UnjudgedKey masks a key whose origin is not known, as of a run that an earlier release stored.
func UnjudgedKey(key string) string {
	if IsCode(key) {
		return key
	}
	return New(nil, nil, nil).Key(key)
}

// UnjudgedLabel does the same for a label. One with nothing to show is empty.
func UnjudgedLabel(label string) string {
	if shown := New(nil, nil, nil).Key(label); shown != Hidden {
		return shown
	}
	return ""
}
