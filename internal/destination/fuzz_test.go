package destination

import (
	"bufio"
	"bytes"
	"html"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/expr"
)

// seed gives a fuzz target the same 300 awkward texts on every plain test run.
func seed(f *testing.F) {
	pieces := []string{
		".", "..", "/", `\`, "?", "#", "&", "=", "%", "%2e", "%2F", "4", "+", " ", "@", ":", ";",
		"\r", "\n", "\r\n\r\n", "\x00", "\t", "\u2028", "<", ">", `"`, "'", "<!channel>", "<at ",
		"=?utf-8?q?a?=", "Bcc: a@b.vn", "ệ", "😀", "\xff", `\(.)`, strings.Repeat("a", 80),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var text strings.Builder
		for range random.IntN(7) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		f.Add(text.String())
	}
}

func FuzzHTTPHoles(f *testing.F) {
	seed(f)
	c := load(f, kho+"?key=1", `path: '/a/\(.)/b?q=\(.)&like=%\(.)', headers: {X-Note: '\(.)'}, form: {note: .}`)
	f.Fuzz(func(t *testing.T, text string) {
		text = text[:min(len(text), maxURL/10)]
		r, err := Prepare(c.to, c.step, scopeOf(text))
		if text == "" || text == "." || text == ".." {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		request, err := unrepeatable(t.Context(), r, Credential{})
		require.NoError(t, err)
		var wire bytes.Buffer
		require.NoError(t, request.Write(&wire))

		got, err := http.ReadRequest(bufio.NewReader(&wire))
		require.NoError(t, err)
		require.Equal(t, "kho.example", got.Host)
		require.Len(t, strings.Split(got.URL.EscapedPath(), "/"), 5)
		require.Equal(t, "/api/a/"+text+"/b", got.URL.Path)
		require.NoError(t, got.ParseForm())
		require.Equal(t, url.Values{"key": {"1"}, "q": {text}, "like": {"%" + text}, "note": {text}}, got.Form)
		require.Equal(t, []string{"Content-Length", "Content-Type", "User-Agent", "X-Note"},
			slices.Sorted(maps.Keys(got.Header)))
	})
}

func FuzzEmailHoles(f *testing.F) {
	seed(f)
	c := load(f, office, `subject: '\(.)', html: '<p title="\(.)">\(.)</p>'`)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Prepare(c.to, c.step, scopeOf(text))
		require.NoError(t, err)
		markup := func(c rune) bool { return strings.ContainsRune(`<>"`, c) }
		require.Equal(t, `<""><>`,
			string(slices.DeleteFunc([]rune(r.letter.html), func(c rune) bool { return !markup(c) })))
		require.Equal(t, `<p title="`+text+`">`+text+`</p>`, html.UnescapeString(r.letter.html))

		var wire bytes.Buffer
		_, err = r.letter.message(time.Unix(0, 0)).WriteTo(&wire)
		require.NoError(t, err)
		message, err := mail.ReadMessage(&wire)
		require.NoError(t, err)
		require.Equal(t, []string{
			"Content-Transfer-Encoding", "Content-Type", "Date", "From", "Message-Id", "Mime-Version", "Subject", "To",
		}, slices.Sorted(maps.Keys(message.Header)))
		require.Equal(t, r.letter.subject, decodedHeader(t, message, "Subject"))
	})
}

func FuzzChatHoles(f *testing.F) {
	seed(f)
	kinds := []fixture{
		loadChat(f, "slack", "https://chat.example", `<\(.)>`),
		loadChat(f, "lark", "https://chat.example", `<\(.)>`),
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range kinds {
			r, err := Prepare(c.to, c.step, expr.Scope{Record: text})
			require.NoError(t, err)
			require.NotEmpty(t, shownText(r))
			require.NotContains(t, shownText(r), "<")
		}
	})
}
