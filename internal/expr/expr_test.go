package expr

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func decode(t *testing.T, text string) any {
	t.Helper()
	value, err := Decode([]byte(text))
	require.NoError(t, err)
	return value
}

func TestBigIntegersStayExact(t *testing.T) {
	value, err := MustCompile(`{id, next: (.id + 1)}`).One(decode(t, `{"id":8202522731445525542}`), Scope{})
	require.NoError(t, err)
	require.Equal(t, `{"id":8202522731445525542,"next":8202522731445525543}`, Encode(value))
}

func TestDecodeRefusesAllButOneValue(t *testing.T) {
	for text, want := range map[string]string{"": "empty", "{": "cut short", "<p>": "not JSON", "{}{}": "more text"} {
		_, err := Decode([]byte(text))
		require.ErrorContains(t, err, want)
	}
	require.Equal(t, `{"a":1}`, Encode(decode(t, "\ufeff{\"a\":1}\r\n")))
}

func TestTheEnvironmentIsOutOfReach(t *testing.T) {
	t.Setenv("MOTLAN_SECRET", "x")
	value, err := MustCompile(`[env, $ENV]`).One(nil, Scope{})
	require.NoError(t, err)
	require.Equal(t, `[{},{}]`, Encode(value))
	_, err = Compile(`input`)
	require.Error(t, err)
}

func TestErrorsQuoteNoData(t *testing.T) {
	record := decode(t, `{"name":"Trần Thị Ánh Nguyệt và gia đình họ Trần","phone":900000101}`)
	for _, source := range []string{`.name + 1`, `.name | tonumber`, `. + 1`, `.phone[]`, `.phone + "a"`, `[.name] - 1`} {
		_, err := MustCompile(source).One(record, Scope{})
		require.Error(t, err)
		require.NotContains(t, err.Error(), "Trần")
		require.NotContains(t, err.Error(), "900000")
	}
}

func TestAnEndlessStreamIsCutOff(t *testing.T) {
	_, err := MustCompile(`repeat(1)`).All(nil, Scope{})
	require.ErrorContains(t, err, "more than")
}

func TestTemplateHolesMayHoldBrackets(t *testing.T) {
	template, err := ParseTemplate(`Đơn \(.a | sub("\\)"; "(")) (\(.b)) \($key)`)
	require.NoError(t, err)
	text, err := template.Render(decode(t, `{"a":"x)","b":2}`), Scope{Key: "k"},
		func(_ string, value any) (string, error) { return "<" + Text(value) + ">", nil })
	require.NoError(t, err)
	require.Equal(t, "Đơn <x(> (<2>) <k>", text)

	for _, bad := range []string{`\(.a`, `\()`, `\(nope)`, `\(.a +)`} {
		_, err := ParseTemplate(bad)
		require.Error(t, err, bad)
	}
}

func TestTags(t *testing.T) {
	for _, c := range []struct {
		tags, value string
		want        bool
	}{
		{"gt=0", `5`, true}, {"gt=0", `"5"`, true}, {"gt=0", `0.5`, true}, {"gt=0", `[1]`, true},
		{"gt=0", `-5`, false}, {"gt=0", `"-5"`, false}, {"gt=0", `0`, false}, {"gt=0", `"abc"`, false},
		{"gt=0", `null`, false}, {"gt=0", `true`, false}, {"gt=0", `"Inf"`, false},
		{"eq=5", `5.0`, true}, {"oneof=1 2", `2`, true}, {"gte=1", `0`, false}, {"max_len=3", `"abcd"`, false},
		{"min_len=10,max_len=11", `"0912345678"`, true}, {"min_len=10,max_len=11", `"10"`, false},
		{"min_len=10,max_len=11", `84912345678`, true}, {"max_len=2", `"Đề"`, true}, {"min_len=1", `[]`, false},
		{"required", `false`, false}, {"required", `"False"`, false}, {"required", `true`, true},
		{"lte=1000", `"500.000"`, false}, {"lte=1000", `500.000`, true},
		{"len=10", `"0901234567"`, true}, {"required", `0`, true}, {"required", `""`, false},
		{"required, email", `"a@b.vn"`, true}, {"email", `{"a":1}`, false}, {"omitempty,email", `null`, true},
		{"email|numeric", `12`, true},
	} {
		var tags Tags
		require.NoError(t, tags.UnmarshalText([]byte(c.tags)))
		require.Equal(t, c.want, tags.Allow(decode(t, c.value)), "%s on %s", c.tags, c.value)
	}
	for _, bad := range []string{"", "positive", "gt=", "gt=abc", "dive"} {
		require.Error(t, new(Tags).UnmarshalText([]byte(bad)), bad)
	}
}
