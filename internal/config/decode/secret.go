package decode

import (
	"crypto/sha256"
	"crypto/subtle"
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

// Is reports whether presented is the secret, in a time that says nothing of either. Nothing matches an empty secret.
func (s Secret) Is(presented string) bool {
	own, theirs := sha256.Sum256([]byte(s)), sha256.Sum256([]byte(presented))
	return subtle.ConstantTimeCompare(own[:], theirs[:]) == 1 && s != ""
}

var credentialName = regexp.MustCompile(`(?i)auth|token|secret|passw|credential|cookie|signature|session|key$`)

// IsCredentialName reports whether the name of a key, a header or a variable says that its value is a credential.
func IsCredentialName(name string) bool { return credentialName.MatchString(name) }
