package destination

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	maxExcerpt = 4 << 10
	hidden     = "[secret]"
)

// reason says what was answered and why that is no success, and quotes a body unless it is nil.
// JSON is quoted as it was decoded, so that no \u escape carries a secret or a name past the masking.
func (a *answer) reason(why phrase.Phrase, body any, secrets []string) phrase.Phrase {
	status := strings.TrimSpace(fmt.Sprint(a.status, " ", http.StatusText(a.status)))
	body = hide(withoutPeople(body), secrets)
	excerpt := shorten(expr.Text(body), maxExcerpt)
	return phrase.New("reply.answered", "Status", status, "Body", excerpt, run.Said, shorten(said(body), maxExcerpt)).Because(why)
}

// said finds the message for people in an error's body.
func said(body any) string {
	fields, isObject := body.(map[string]any)
	if !isObject {
		return ""
	}
	for _, name := range []string{"message", "errormessage", "error", "responsestatus"} {
		value, _ := fieldNamed(fields, name)
		if text, _ := value.(string); cmp.Or(text, said(value)) != "" {
			return cmp.Or(text, said(value))
		}
	}
	return ""
}

// withoutPeople hides the personal fields of a reply, whose values no record may hold. Its errors stay:
// in {"errors": {"phone": "is taken"}} the field only names what is wrong.
func withoutPeople(body any) any {
	masked := mask.Fields(body)
	if fields, isObject := masked.(map[string]any); isObject {
		for name := range fields {
			if errorField.MatchString(name) {
				fields[name] = at(body, name)
			}
		}
	}
	return masked
}

// shorten cuts between words, since half a secret would not be recognised by the masking.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndexAny(text[:limit], " \t\r\n\",<>")+1] + "…"
}

// hide returns users' JSON without the given texts.
func hide(value any, secrets []string) any {
	if len(secrets) == 0 {
		return value
	}
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = hide(item, secrets)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[hideText(name, secrets)] = hide(field, secrets)
		}
		return fields
	case string:
		return hideText(value, secrets)
	}
	return value
}

func hideText(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	return text
}
