// Package transcode turns the bytes of a file, a webhook or a reply into UTF-8. It never guesses a charset.
package transcode

import (
	"bytes"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/motlan/motlan/internal/phrase"
)

// maxLabel is the longest name that a registered charset may have.
const maxLabel = 40

// Declared returns the charset that a Content-Type names, or "" for none or UTF-8.
func Declared(contentType string) string {
	_, parameters, _ := mime.ParseMediaType(contentType) // a malformed one declares nothing
	return Label(parameters["charset"])
}

// Label returns a charset's name as the other functions take it: "" for UTF-8, and for the "binary" that some
// servers declare for a file.
func Label(name string) string {
	if _, standard := charset.Lookup(name); standard == "utf-8" || strings.EqualFold(name, "binary") {
		return ""
	}
	return strings.ToValidUTF8(name[:min(len(name), maxLabel)], "?")
}

// ToUTF8 reads data as its byte order mark says, else in the charset with this label. With no label, or an unknown
// one, the bytes stay as they are.
func ToUTF8(data []byte, label string) []byte {
	var decoder transform.Transformer = transform.Nop
	if encoding, _ := charset.Lookup(label); encoding != nil {
		decoder = encoding.NewDecoder()
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(decoder), data) // decoders write U+FFFD, and do not fail
	return text
}

// Text is ToUTF8 for a form's field or other text. It fails if that needs a charset that is unknown.
func Text(data []byte, label string) (string, error) {
	text := ToUTF8(data, label)
	if label != "" && !utf8.Valid(text) {
		return string(text), phrase.New("body.unknown_charset", "Charset", label)
	}
	return string(text), nil
}

// JSON is ToUTF8 for JSON, which is UTF-8 whatever its label (RFC 8259). It fails if the label names another
// charset and the bytes are not UTF-8 text.
func JSON(data []byte, label string) ([]byte, error) {
	text := ToUTF8(data, "")
	if label != "" && (!utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0) {
		return text, phrase.New("body.json_charset", "Charset", label)
	}
	return text, nil
}
