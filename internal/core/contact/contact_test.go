package contact

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEverySpellingHasOneForm(t *testing.T) {
	for want, spellings := range map[string][]string{
		"+84912345678": {
			"0912345678", "+84912345678", "84912345678", "0912 34 56 78", "+84 (0)912.345.678", "0084-912-345-678",
			"\u202a(+84) 912\u00a0345\u2011678\u202c",
		},
		"+842838123456":  {"028 3812 3456"},
		"+84841234567":   {"0841234567", "84841234567"},
		"+14155550123":   {"+1 415 555 0123", "0014155550123"},
		"mai@example.vn": {" Mai@Example.VN "},
		"": {
			"", "+", "1042", "912345678", "0912345", "1234567890", "091234567890123", "0000000000", "+8491234",
			"DH0912345678", "mai@", "@example.vn", "mai@kho", "a b@example.vn", "a@b@example.vn",
		},
	} {
		for _, text := range spellings {
			got, ok := Parse(text)
			require.Equal(t, want, got, text)
			require.Equal(t, want != "", ok, text)
		}
	}
}
