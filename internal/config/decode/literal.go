package decode

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"regexp"
)

// Secret is text that must never be shown. Convert it to a string to use it.
type Secret string

const redacted = "[secret]"

func (Secret) String() string { return redacted }

// GoString keeps %#v from showing the text.
func (Secret) GoString() string { return redacted }

// MarshalText keeps JSON and logs from showing the text.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }

var credentialName = regexp.MustCompile(`(?i)auth|token|secret|passw|credential|cookie|signature|session|key$`)

// IsCredentialName reports whether the name of a key, a header or a variable says that its value is a credential.
func IsCredentialName(name string) bool { return credentialName.MatchString(name) }

// JSON is a user's literal value, in the form that expr.Decode gives. Value is nil when absent.
type JSON struct{ Value any }

// literal reads a value as expr.Decode would. What is not spelled as JSON spells a number stays text,
// and so does whatever comes from a variable.
func (d *Decoder) literal(e Entry) any {
	n := e.Value
	truth, boolean := booleans[n.Text]
	switch {
	case n.isNull():
		return nil
	case n.Shape == Mapping:
		object := make(map[string]any, len(n.Entries))
		for _, field := range n.Entries {
			object[field.Key] = d.literal(field)
		}
		return object
	case n.Shape == List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = d.literal(Entry{item.Position, e.Key, item})
		}
		return items
	case !n.Quoted && boolean:
		return truth
	case n.IsNumber():
		return json.Number(n.Text)
	}
	text, _ := d.text(e)
	return text
}

// Is reports whether presented is the secret, in a time that says nothing of either. Nothing matches an empty secret.
func (s Secret) Is(presented string) bool {
	own, theirs := sha256.Sum256([]byte(s)), sha256.Sum256([]byte(presented))
	return subtle.ConstantTimeCompare(own[:], theirs[:]) == 1 && s != ""
}
