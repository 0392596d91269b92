package httpapi

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReplyThatDeclaresACharset(t *testing.T) {
	for _, c := range []struct {
		contentType, data string
		want              any
	}{
		{"text/plain; charset=windows-1252", "CAF\xc9", "CAFÉ"},
		{"text/html; charset=iso-8859-1", `["Đề"]`, []any{"Đề"}},
		{"application/json", "\xff\xfe[\x00]\x00", []any{}},
	} {
		body, _, err := decodeReply([]byte(c.data), c.contentType)
		require.NoError(t, err)
		require.Equal(t, c.want, body)
	}
	for label, data := range map[string]string{"windows-1252": "[\"\xc9\"]", "utf-16le": "[\x00]\x00"} {
		_, _, err := decodeReply([]byte(data), "application/json; charset="+label)
		require.ErrorContains(t, err, "charset "+label+" and is not UTF-8")
	}
}
