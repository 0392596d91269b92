package email

import (
	"html"
	"regexp"
	"strings"

	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
)

var (
	inLink   = regexp.MustCompile(`(?i)\s(?:href|src)\s*=\s*["']?([^"'\s]*)$`)
	safeLink = regexp.MustCompile(`(?i)^(https?://|mailto:|tel:)`)
	// Any of these ends an attribute that its author left unquoted.
	attributeEnds = strings.NewReplacer(" ", "&#32;", "\t", "&#9;", "\n", "&#10;", "\f", "&#12;", "\r", "&#13;")
)

// htmlHole escapes a value for the page's text, for an attribute, or for a link or a part of one.
func htmlHole(soFar string, value any) (string, error) {
	text := expr.Text(value)
	tag := soFar[max(strings.LastIndexAny(soFar, "<>"), 0):]
	if !strings.HasPrefix(tag, "<") {
		return html.EscapeString(text), nil
	}
	switch link := inLink.FindStringSubmatch(tag); {
	case link == nil:
	case link[1] != "":
		text = destination.PercentEncode(text)
	case !safeLink.MatchString(text):
		text = "#"
	}
	return attributeEnds.Replace(html.EscapeString(text)), nil
}
