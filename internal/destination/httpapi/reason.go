package httpapi

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

var errorField = regexp.MustCompile(`(?i)error|message|status`)

// Reason says what was answered and why that is no success, and quotes a body unless it is nil.
// JSON is quoted as it was decoded, so that no \u escape carries a secret or a name past the masking.
func (res *Response) Reason(why phrase.Phrase, body any, secrets []string) phrase.Phrase {
	status := strings.TrimSpace(fmt.Sprint(res.Status, " ", http.StatusText(res.Status)))
	body = mask.New(secrets, nil, nil).Refusal(body) // the writer then hides what it echoes of the record
	excerpt := destination.Excerpt(expr.Text(body))
	return phrase.New("reply.answered", "Status", status, "Body", excerpt, run.Said, destination.Excerpt(said(body))).Because(why)
}

// said finds the message for people in an error's body.
func said(body any) string {
	fields, _ := body.(map[string]any)
	// Where one item of a request is refused, the envelope says "Success" and the item says why.
	data, _ := fieldNamed(fields, "data")
	items, _ := data.([]any)
	for _, item := range items {
		if text := said(item); text != "" {
			return text
		}
	}
	for _, name := range []string{"message", "errormessage", "error", "responsestatus", "errors", "msg", "detail", "errorcode"} {
		value, _ := fieldNamed(fields, name)
		if text := messageIn(value); text != "" {
			return text
		}
	}
	return ""
}

// messageIn reads a field that holds a message, an object with one, or a list of either.
func messageIn(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []any:
		var messages []string
		for _, item := range value {
			if text := messageIn(item); text != "" {
				messages = append(messages, text)
			}
		}
		return strings.Join(messages, "; ")
	case map[string]any:
		return said(value)
	}
	return ""
}
