package decode

import "regexp"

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
