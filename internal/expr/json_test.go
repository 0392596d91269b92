package expr

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Keys and request hashes are made from decoded values, so what encoding/json reads must never read otherwise.
func FuzzDecodeAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"id":123456789012345678901234567890,"a":[1.10,-0,1E+3,true,false,null,{},[]],"t":"Nguy\u1ec5n \"An\"\n"}`,
		`{"a":1,"a":{"b":2},"":0}`, "\"\xff\xc3 \xed\xa0\x80\"", "{\"\xff\":1,\"\xfe\":2}", `"\ud800 \udc00\ud83d\ude00\ud800\u0041"`,
		" \r\n\t7 ", "", " ", "01", "1.", "-", "tru", "nulll", `[1,]`, `[1 2]`, `[}`, `{"a"}`, `{"a":}`, `{1:2}`, `{"a":1,}`, `{"a":1]`,
		"]", "[", `{"a":[`, "\"\n\"", `"\x"`, "{}{}", "1 2", "{},", "[]\x00",
		strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000), strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		given := bytes.Clone(data)
		got, err := Decode(given)
		require.True(t, bytes.Equal(data, given), "the text was changed")
		data = bytes.TrimPrefix(data, []byte("\ufeff"))
		require.Equal(t, json.Valid(data), err == nil, "%v", err)
		if err == nil {
			var want any
			decoder := json.NewDecoder(bytes.NewReader(data))
			decoder.UseNumber()
			require.NoError(t, decoder.Decode(&want))
			require.Equal(t, want, got)
			again, _ := Decode([]byte(Encode(got)))
			require.True(t, IsDecoded(got))
			require.Equal(t, got, again)
		}
	})
}

func TestAValueThatWouldDecodeOtherwiseIsNotTakenAsDecoded(t *testing.T) {
	for _, leaf := range []any{1, 1.5, "\xff", map[string]any{"\xff": nil}} {
		value := map[string]any{"lines": []any{"sound", leaf}}
		again, _ := Decode([]byte(Encode(value)))
		require.NotEqual(t, value, again)
		require.False(t, IsDecoded(value), "%#v", leaf)
	}
}
