package httpapi

import (
	"encoding/xml"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
)

// setRaw renders a step's `raw`, with each value escaped once for the request's Content-Type.
func (r *Call) setRaw(step *config.Step) error {
	contentType := r.contentType("text/plain; charset=utf-8")
	if err := step.RawFault(contentType); err != nil {
		return err
	}
	media, formats := config.MediaOf(contentType), step.RawFormats
	text, err := destination.Render("raw", step.Raw, r.scope, func(soFar string, value any) (string, error) {
		format := formats[0]
		formats = formats[1:]
		return rawHole(media, format, soFar, expr.Text(value)), nil
	})
	r.Body = []byte(text)
	return err
}

// rawHole escapes text, unless the hole has done so with the jq format that fits the media.
func rawHole(media config.Media, format, soFar, text string) string {
	markup := media == config.XMLMedia || media == config.HTMLMedia
	switch {
	case markup && format == "@html":
		return strings.Map(xmlCharacter, text)
	case media == config.XMLMedia && strings.LastIndex(soFar, "<![CDATA[") > strings.LastIndex(soFar, "]]>"):
		return cdataEnds.Replace(strings.Map(xmlCharacter, text))
	case markup:
		var escaped strings.Builder
		_ = xml.EscapeText(&escaped, []byte(text)) // a Builder takes any write
		return escaped.String()
	case media == config.CSVMedia && format != "@csv":
		return csvField(soFar, text)
	}
	return text
}

// cdataEnds starts a new CDATA section after each ] and before each >, so that no value can form the ]]> that ends one.
var cdataEnds = strings.NewReplacer("]", "]]]><![CDATA[", ">", "]]><![CDATA[>")

// xmlCharacter replaces a character that XML cannot hold, as xml.EscapeText does.
func xmlCharacter(c rune) rune {
	if c < ' ' && c != '\t' && c != '\n' && c != '\r' || c == 0xFFFE || c == 0xFFFF {
		return '\uFFFD'
	}
	return c
}

// csvField quotes text as RFC 4180 does, unless the template has opened the quotes itself.
func csvField(soFar, text string) string {
	doubled := strings.ReplaceAll(text, `"`, `""`)
	if inQuotes := strings.Count(soFar, `"`)%2 == 1; inQuotes || !strings.ContainsAny(text, "\",;\t\r\n") {
		return doubled
	}
	return `"` + doubled + `"`
}
