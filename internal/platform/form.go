package platform

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"io"
	"mime/multipart"
	"slices"
	"strconv"

	"github.com/motlan/motlan/internal/expr/transcode"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	maxFields = 10_000
	// charsetField is the field in which a form may declare its charset (RFC 7578, section 4.6).
	charsetField = "_charset_"
)

var errTooManyFields = phrase.New("body.too_many_fields", "Limit", maxFields)

// A formField is one field of a form, as its bytes came.
type formField struct {
	name, value []byte
	// charset is set where a part of a multipart form declares its own.
	charset string
	// file describes an uploaded file, in place of a value.
	file map[string]any
}

// urlencodedFields reads a form as browsers and PHP do: only & separates, and a % that starts no escape is itself.
// url.ParseQuery refuses both.
func urlencodedFields(body []byte) (fields []formField, _ error) {
	for pair := range bytes.SplitSeq(bytes.TrimSpace(body), []byte("&")) {
		if len(pair) == 0 {
			continue
		}
		if len(fields) == maxFields {
			return nil, errTooManyFields
		}
		name, value, _ := bytes.Cut(pair, []byte("="))
		fields = append(fields, formField{name: unescape(name), value: unescape(value)})
	}
	return fields, nil
}

func unescape(text []byte) []byte {
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(text) {
			var decoded [1]byte
			if _, err := hex.Decode(decoded[:], text[i+1:i+3]); err == nil {
				c, i = decoded[0], i+2
			}
		}
		plain = append(plain, c)
	}
	return plain
}

func multipartFields(body []byte, boundary string) (fields []formField, _ error) {
	for parts := multipart.NewReader(bytes.NewReader(body), boundary); ; {
		part, err := parts.NextPart()
		if err == io.EOF && len(fields) > 0 { //nolint:errorlint // a wrapped EOF means that the body is cut short
			return fields, nil
		}
		var value []byte
		if err == nil {
			value, err = io.ReadAll(part)
		}
		switch {
		case err != nil || part.FormName() == "":
			return nil, phrase.New("body.bad_multipart")
		case len(fields) == maxFields:
			return nil, errTooManyFields
		}
		partType := part.Header.Get(contentType)
		_, parameters := mediaTypeOf(partType)
		field := formField{name: []byte(part.FormName()), value: value, charset: parameters["charset"]}
		if name := part.FileName(); name != "" {
			field.value = nil
			field.file = map[string]any{"filename": name, "type": partType, "size": json.Number(strconv.Itoa(len(value)))}
		}
		fields = append(fields, field)
	}
}

// declaredIn returns the charset of a form's fields: its Content-Type's, or else that of its charsetField.
func declaredIn(fields []formField, charset string) string {
	if i := slices.IndexFunc(fields, func(f formField) bool { return string(f.name) == charsetField }); i >= 0 {
		return cmp.Or(charset, string(fields[i].value))
	}
	return charset
}

// formRecord has each field under its own name, a repeated one as a list, and also nested if its name has brackets.
func formRecord(fields []formField, charset string) (map[string]any, error) {
	flat, nested, label := map[string][]any{}, &branch{}, transcode.Label(charset)
	for _, field := range fields {
		name, nameErr := fieldText(field.name, label)
		valueLabel := label
		if field.charset != "" {
			valueLabel = transcode.Label(field.charset)
		}
		text, err := fieldText(field.value, valueLabel)
		if err = cmp.Or(nameErr, err); err != nil {
			return nil, err
		}
		var value any = text
		if field.file != nil {
			value = field.file
		}
		flat[name] = append(flat[name], value)
		if path := pathOf(name); path != nil {
			nested.add(path, value)
		}
	}
	record := make(map[string]any, len(flat))
	for name, child := range nested.children {
		record[name] = child.value()
	}
	for name, values := range flat {
		record[name] = oneOrList(values)
	}
	return record, nil
}

// fieldText leaves UTF-8 as it is, since a byte order mark inside a form is a part of a value.
func fieldText(data []byte, label string) (string, error) {
	if label == "" {
		return string(data), nil
	}
	return transcode.Text(data, label)
}

func oneOrList(values []any) any {
	if len(values) == 1 {
		return values[0]
	}
	return values
}
