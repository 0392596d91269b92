package exchange

import (
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
)

// minEcho is the shortest credential that is also looked for under other names.
const minEcho = 6

var (
	// Most texts have none of these stems, and are spared the patterns.
	stems          = []string{"token", "secret", "pass", "pwd", "sig", "key", "auth", "credential", "session", "mac", "hash", "checksum"}
	credentialName = regexp.MustCompile(`(?i)token($|[^s])|secret|passw|pwd|signature|authorization|credential|session|checksum|` +
		`secure_?hash|(api|app|access|private|client|auth)[-_]?key|(^|[-_:.])(sig|sign|h?mac|auth|pass)$`)
	// A name and its value: in a query or a form, as an attribute, in XML, and in JSON that is inside a text.
	namedValues = []*regexp.Regexp{
		regexp.MustCompile(`([\w%.-]+)=([^&\s"'<]+)`),
		regexp.MustCompile(`([\w:.-]+)\s*=\s*["']([^"']+)`),
		regexp.MustCompile(`<([\w:.-]+)[^<>]*>(?:<!\[CDATA\[)?([^<\s][^<]*)`),
		regexp.MustCompile(`"([\w.-]+)"\s*:\s*"?((?:[^"\\,}]|\\.)+)`),
	}
)

// Credentials are the secrets that no config lists, such as a token that an earlier step fetched. Each is known by
// the name that it is under, and from then on by its value.
type Credentials struct{ values []string }

// Values lists those that Hide has found.
func (c *Credentials) Values() []string { return c.values }

// Hide returns a path or a body without its credentials, and without those of the texts before it.
func (c *Credentials) Hide(text string) string {
	if mayHaveCredential(text) {
		if value, isJSON := Decode(text); !isJSON {
			text = c.hideInText(text)
		} else if c.hideInValue(&value, false) {
			text = expr.Encode(value)
		}
	}
	if len(c.values) == 0 {
		return text
	}
	return mask.SecretHider(c.values).Replace(text)
}

func mayHaveCredential(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) })
}

func (c *Credentials) note(value string) {
	if len(value) >= minEcho && value != mask.HiddenSecret && !slices.Contains(c.values, value) {
		c.values = append(c.values, value)
	}
}

// hideInValue changes value in place, and reports whether it did.
func (c *Credentials) hideInValue(value *any, isCredential bool) (changed bool) {
	switch v := (*value).(type) {
	case nil, bool:
	case map[string]any:
		for name, field := range v {
			if c.hideInValue(&field, isCredential || mayHaveCredential(name) && credentialName.MatchString(name)) {
				v[name], changed = field, true
			}
		}
	case []any:
		for i := range v {
			changed = c.hideInValue(&v[i], isCredential) || changed
		}
	default:
		text := expr.Text(v)
		shown := text
		if isCredential && text != "" {
			c.note(text)
			shown = mask.HiddenSecret
		} else if mayHaveCredential(text) {
			shown = c.hideInText(text)
		}
		if changed = shown != text; changed {
			*value = shown
		}
	}
	return changed
}

func (c *Credentials) hideInText(text string) string {
	for _, pattern := range namedValues {
		var out strings.Builder
		copied := 0
		for _, at := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if credentialName.MatchString(text[at[2]:at[3]]) {
				c.note(text[at[4]:at[5]])
				out.WriteString(text[copied:at[4]] + mask.HiddenSecret)
				copied = at[5]
			}
		}
		text = out.String() + text[copied:]
	}
	return text
}
