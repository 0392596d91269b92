package platform

import (
	"bytes"
	"mime"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/expr/transcode"
)

// The media types of forms.
const (
	urlencoded = "application/x-www-form-urlencoded"
	formData   = "multipart/form-data"
)

// Decode reads a webhook's body. It reads JSON whatever the content type says, since curl and Apps Script label every
// body as a form. JSON in another charset gives an error and also its value, from which the event can still be named.
func Decode(contentType string, body []byte) (any, error) {
	mediaType, parameters := mediaTypeOf(contentType)
	text, mislabelled := transcode.JSON(body, transcode.Label(parameters["charset"]))
	value, err := expr.Decode(text)
	var fields []formField
	switch {
	case err != nil && mediaType == formData && !startsAsJSON(text):
		fields, err = multipartFields(body, parameters["boundary"])
	case err != nil && isURLEncoded(mediaType, text):
		fields, err = urlencodedFields(text)
	case mislabelled != nil:
		return value, mislabelled
	default:
		return value, err
	}
	if err != nil {
		return nil, err
	}
	charset := declaredIn(fields, parameters["charset"])
	if len(text) != len(body) { // a byte order mark has overridden it
		charset = ""
	}
	record, err := formRecord(fields, charset)
	if err != nil {
		return nil, err
	}
	return record, nil
}

// decodeGarbled reads a form that declares a charset as if it were UTF-8, as earlier releases did. Any other body
// gives nil.
func decodeGarbled(contentType string, body []byte) any {
	mediaType, parameters := mediaTypeOf(contentType)
	if !isURLEncoded(mediaType, body) {
		return nil
	}
	fields, _ := urlencodedFields(body) // Decode has reported any error
	if transcode.Label(declaredIn(fields, parameters["charset"])) == "" {
		return nil
	}
	record, _ := formRecord(fields, "") // only a charset can fail
	return record
}

func mediaTypeOf(contentType string) (string, map[string]string) {
	if !strings.Contains(contentType, ";") {
		return strings.ToLower(strings.TrimSpace(contentType)), nil
	}
	mediaType, parameters, _ := mime.ParseMediaType(contentType) // a malformed parameter still leaves the type
	return mediaType, parameters
}

func isURLEncoded(mediaType string, body []byte) bool {
	return mediaType == urlencoded && bytes.ContainsRune(body, '=') && !startsAsJSON(body)
}

func startsAsJSON(body []byte) bool { return bytes.IndexAny(bytes.TrimSpace(body), "{[") == 0 }

// decoded is the request's body, or nil if that cannot be read.
func (r Request) decoded() any {
	body, _ := Decode(r.Header.Get(contentType), r.Body)
	return body
}

func textAt(value any, path string) string { return expr.Text(expr.AtDotted(value, path)) }

func anyTextAt(value any, paths []string, matches func(string) bool) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return matches(textAt(value, path)) })
}

// edited returns the request's body as edit leaves it, or nothing if that is not an object.
func edited(r Request, edit func(map[string]any)) []byte {
	body, isObject := r.decoded().(map[string]any)
	if !isObject {
		return nil
	}
	edit(body)
	return []byte(expr.Encode(body))
}
