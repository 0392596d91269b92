// Package privacy plants marked personal data in a running Motlan, and looks for it as people who may not see it.
package privacy

import (
	"archive/zip"
	"html"
	"io"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	buyer   = "Quách Zyxna"
	shipper = "Mạc Zyxship" // whom only replies and callbacks name
	address = "77 Hẻm Zyxstreet, Quận 9"
	phone   = "0903771122"
	citizen = "079188771234"
)

// planted goes into every object of a sample. Most of the names say nothing of what the fields hold.
var planted = map[string]any{
	"Họ và tên": buyer, "Địa chỉ": address, "cccd": citizen, "f1": "0903 77 11 22", "f2": "+84903771122", "f3": "(+84) 903.771.122",
	"f4": "zyxna@example.vn", "f5": "QUACH ZYXNA", "note": "giao cho " + buyer + ", " + address, "customer_ref": "zyxna88",
	"tracking_code": phone, phone: "a phone as a field's name", buyer: "a name as a field's name",
}

// freeText names the samples' own fields in which buyers write.
var freeText = regexp.MustCompile(`^(content|text|description|vnp_OrderInfo|orderInfo)$`)

// plant returns a copy of a sample with the marks in it, also in JSON that is inside a string.
func plant(value any) any {
	if text, isText := value.(string); isText && strings.ContainsAny(text, "{") {
		inner, _ := expr.Decode([]byte(text))
		return expr.Encode(plant(inner))
	}
	value = expr.MapParts(value, plant)
	if object, isObject := value.(map[string]any); isObject {
		for name := range object {
			if freeText.MatchString(name) {
				object[name] = "QUACH ZYXNA " + phone + " chuyen tien, " + address
			}
		}
		maps.Copy(object, planted)
	}
	return value
}

var (
	marks   = regexp.MustCompile(`(?i)zyx|903[ .-]?77[ .-]?1[ .-]?1[ .-]?22\b|079 ?188 ?771 ?234`)
	escapes = regexp.MustCompile(`(%[0-9A-F]{2})+`)
)

// marksIn quotes the marks in a page, a file or a log, however they are escaped.
func marksIn(text string) (quotes []string) {
	text = html.UnescapeString(text)
	text = escapes.ReplaceAllStringFunc(text, func(escaped string) string {
		plain, _ := url.PathUnescape(escaped)
		return plain
	})
	for _, at := range marks.FindAllStringIndex(text, 3) {
		quotes = append(quotes, text[max(at[0]-80, 0):min(at[1]+40, len(text))])
	}
	return quotes
}

// unpacked returns the files of a workbook as one text, and any other text as it is.
func unpacked(t *testing.T, text string) string {
	archive, err := zip.NewReader(strings.NewReader(text), int64(len(text)))
	if err != nil {
		return text
	}
	var all strings.Builder
	for _, file := range archive.File {
		content, err := file.Open()
		require.NoError(t, err)
		_, err = io.Copy(&all, content)
		require.NoError(t, err)
	}
	return all.String()
}
