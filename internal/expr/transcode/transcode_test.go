package transcode_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/expr/transcode"
)

func TestTextIsReadAsDeclared(t *testing.T) {
	for _, c := range []struct{ contentType, data, want string }{
		{"text/plain; charset=Windows-1252", "CAF\xc9 \x80", "CAFÉ €"},
		{`text/plain;charset="cp1258"`, "\xd0\xea\xcc", "Đê\u0300"},
		{"text/plain; charset=utf-16be", "\x01\x10", "Đ"},
		{"text/plain; charset=latin1", "\ufeffĐề", "Đề"},
		{"text/plain", "\xff\xfe\x10\x01", "Đ"},
		{"text/plain; charset=utf8mb4", "Đề", "Đề"},
		{"text/plain; charset=UTF8", "CAF\xc9", "CAF\xc9"},
		{"application/pdf; charset=binary", "%PDF\xc9", "%PDF\xc9"},
		{"", "CAF\xc9", "CAF\xc9"},
	} {
		text, err := transcode.Text([]byte(c.data), transcode.Declared(c.contentType))
		require.NoError(t, err, c.contentType)
		require.Equal(t, c.want, text, c.contentType)
	}
	_, err := transcode.Text([]byte("\xa7\xd2"), "tcvn3")
	require.ErrorContains(t, err, "tcvn3")
}

func TestJSONIsUTF8WhateverItsLabel(t *testing.T) {
	text, err := transcode.JSON([]byte(`"Đề"`), "iso-8859-1")
	require.NoError(t, err)
	require.Equal(t, `"Đề"`, string(text))
	for label, data := range map[string]string{"windows-1252": "\"\xc9\"", "utf-16": "1\x00"} {
		_, err := transcode.JSON([]byte(data), label)
		require.ErrorContains(t, err, label)
	}
}
