package config

// Secret is text that must never be shown. Convert it to a string to use it.
type Secret string

const redacted = "[secret]"

func (Secret) String() string { return redacted }

// GoString keeps %#v from showing the text.
func (Secret) GoString() string { return redacted }

// MarshalText keeps JSON and logs from showing the text.
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }
