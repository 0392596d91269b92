package platform_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/platform"
)

const (
	urlencoded = "application/x-www-form-urlencoded"
	multipart  = "multipart/form-data; boundary=B"
)

// parts takes each part as what follows `name=` in it.
func parts(each ...string) (body string) {
	for _, part := range each {
		body += "--B\r\nContent-Disposition: form-data; name=" + part + "\r\n"
	}
	return body + "--B--\r\n"
}

func TestFormsAndCharsets(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{urlencoded, "a=1;2&b=50%&c=%zz%4&&d&e=%41+x=y", `{"a":"1;2","b":"50%","c":"%zz%4","d":"","e":"A x=y"}`},
		{urlencoded + "; charset=Windows-1252", "m%E3=CAF%C9&raw=\xc8", `{"mã":"CAFÉ","raw":"È"}`},
		{urlencoded, "_charset_=windows-1252&a=%C9", `{"_charset_":"windows-1252","a":"É"}`},
		{urlencoded + "; charset=latin1", "\ufeffa=%C3%89", `{"a":"É"}`},
		{urlencoded + "; charset=utf8mb4", "a=%C3%89", `{"a":"É"}`},
		{"application/json; charset=iso-8859-1", `{"a":"Đề"}`, `{"a":"Đề"}`},
		{"application/json; charset=utf-16", "\xff\xfe{\x00}\x00", `{}`},
		{multipart, `{"a":1}`, `{"a":1}`},
		{multipart, parts("\"id\"\r\n\r\n7", "\"t[]\"\r\n\r\na\r\n50%+"), `{"id":"7","t":["a\r\n50%+"],"t[]":"a\r\n50%+"}`},
		{multipart + "; charset=cp1252", parts("a\r\n\r\n\xc9", "b\r\nContent-Type: text/plain; charset=utf-8\r\n\r\nÉ"), `{"a":"É","b":"É"}`},
		{multipart, parts("f; filename=a.png\r\nContent-Type: image/png\r\n\r\n\x89PNG"),
			`{"f":{"filename":"a.png","size":4,"type":"image/png"}}`},
	} {
		value, err := platform.Decode(c.contentType, []byte(c.body))
		require.NoError(t, err, c.body)
		require.Equal(t, c.want, expr.Encode(value))
	}
}

func TestABodyThatWouldBeMisreadSaysWhy(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"application/json; charset=windows-1252", "{\"a\":\"\xc9\"}", "charset windows-1252 and is not UTF-8"},
		{urlencoded + "; charset=latin1", "{\"a=\":\"\xc9\"}", "charset latin1 and is not UTF-8"},
		{"application/json; charset=utf-16le", "{\x00}\x00", "charset utf-16le"},
		{urlencoded + "; charset=tcvn3", "a=%A7", "charset tcvn3"},
		{urlencoded, strings.Repeat("a=1&", 10_001), "more than 10000 fields"},
		{multipart, strings.TrimSuffix(parts("a\r\n\r\n1", "b\r\n\r\n2"), "--B--\r\n"), "cut short"},
		{"multipart/form-data; boundary=C", parts("a\r\n\r\n1"), "boundary"},
		{"multipart/form-data", parts("a\r\n\r\n1"), "boundary"},
	} {
		_, err := platform.Split(source("token"), platform.Event{ContentType: c.contentType, Body: []byte(c.body)})
		require.ErrorContains(t, err, c.want)
	}
}

func TestBracketsAreAlsoReadAsNested(t *testing.T) {
	deep := "a" + strings.Repeat("[b]", 17)
	for body, want := range map[string]string{
		"a[items][10][sku]=C&a[items][2][sku]=B&a[items][0][sku]=A": `{"items":[{"sku":"A"},{"sku":"B"},{"sku":"C"}]}`,
		"a%5B%5D=x":                    `["x"]`,
		"a[]=x&a[5]=y&a[]=z":           `["x","y","z"]`,
		"a[][s]=A&a[][q]=1&a[][s]=B":   `[{"q":"1","s":"A"},{"s":"B"}]`,
		"a[][t][]=x&a[][t][]=y":        `[{"t":["x","y"]}]`,
		"a[b]=1&a[b]=2":                `{"b":["1","2"]}`,
		"a[1]=x&a[4000000000]=y":       `{"1":"x","4000000000":"y"}`,
		"a[01]=x&a[-1]=y&a[]=z":        `{"-1":"y","0":"z","01":"x"}`,
		"a[b]=1&a=2":                   `"2"`,
		"a[b=1&a[b]c]=2&" + deep + "=": `null`,
	} {
		value, err := platform.Decode(urlencoded, []byte(body))
		require.NoError(t, err)
		require.Equal(t, want, expr.Encode(value.(map[string]any)["a"]), body)
		flat, _, _ := strings.Cut(strings.ReplaceAll(body, "%5B%5D", "[]"), "=")
		require.Contains(t, value, flat)
	}
}

func TestARecordKeepsItsGarbledFormOnlyUnderACharset(t *testing.T) {
	for charset, want := range map[string]string{"; charset=cp1252": "map[a:\xc9]", "; charset=utf-8": "<nil>", "": "<nil>"} {
		split, err := platform.Split(source("token"), platform.Event{ContentType: urlencoded + charset, Body: []byte("a=%C9")})
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprint(split[0].Garbled))
	}
}

func TestATokenIsHiddenInAMultipartForm(t *testing.T) {
	r := post(parts("token\r\n\r\n"+secret), "Authorization", "Bearer "+secret, "Content-Type", multipart)
	event, err := verify(source("token"), r)
	require.NoError(t, err)
	require.Equal(t, []string{` {"token":"[secret]"}`}, records(t, source("token"), event))
}
