package chat

import (
	"cmp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func load(t testing.TB, to, step string) drivertest.Fixture {
	t.Helper()
	return drivertest.Load(t, to, step, httpapi.Driver, Slack, Teams, Lark, Webhook, Telegram, Zalo)
}

const botFields = `token: "12:AB-c", chat: "-100123"`

// chats says, for each kind, what its config needs and where its body has the text.
var chats = map[string]struct{ fields, text string }{
	"slack":    {"", ".text"},
	"teams":    {"", ".attachments[0].content.body[0].inlines[0].text"},
	"lark":     {"", ".content.text"},
	"telegram": {botFields, ".text"},
	"zalo":     {botFields, ".text"},
}

func loadChat(t testing.TB, kind, url, text string) drivertest.Fixture {
	return load(t, "type: "+kind+", url: "+url+", "+chats[kind].fields, "text: '"+text+"'")
}

func shownText(r *destination.Request) string {
	body, _ := expr.Decode(r.Preview().Body)
	text, _ := expr.MustCompile(chats[r.To.Type].text).One(body, expr.Scope{})
	return expr.Text(text)
}

func TestChatPingsNobody(t *testing.T) {
	const said = `Đơn <!channel> & <at user_id="all"> [a](b) @lan a@b.vn`
	for kind, want := range map[string]string{
		"slack":    `Đơn &lt;!channel&gt; &amp; &lt;at user_id="all"&gt; [a](b) @lan a@b.vn`,
		"teams":    said,
		"lark":     `Đơn ＜!channel> & ＜at user_id="all"> [a](b) @lan a@b.vn`,
		"telegram": "Đơn <!channel> & <at user_id=\"all\"> [a](b) @\u2060lan a@b.vn",
		"zalo":     "Đơn <!channel> & <at user_id=\"all\"> [a](b) @\u2060lan a@b.vn",
	} {
		f := loadChat(t, kind, "https://chat.example", `\(.)`)
		require.Equal(t, want, shownText(f.Prepare(t, expr.Encode(said))))
		notice, err := destination.PrepareNotice(f.To, destination.Notice{Message: said, Link: "https://motlan.example/runs/1"})
		require.NoError(t, err)
		require.Equal(t, want+"\nhttps://motlan.example/runs/1", shownText(notice))

		_, err = destination.Prepare(f.To, f.Step, drivertest.ScopeOf(nil))
		require.ErrorContains(t, err, "`text` is empty")
	}
	bracketed := loadChat(t, "slack", "https://chat.example", `<\(.)>`)
	require.Equal(t, "&lt;!here&gt;", shownText(bracketed.Prepare(t, `"!here"`)))
}

func TestBotRequest(t *testing.T) {
	s := drivertest.Serve(t, drivertest.Answering(200, `{"ok": true}`))
	drivertest.Send(t, loadChat(t, "telegram", s.URL, "Xin chào").Prepare(t, `{}`))
	require.Equal(t, "/bot12:AB-c/sendMessage", s.Only(t).RequestURI)
	require.JSONEq(t, `{"chat_id": "-100123", "text": "Xin chào"}`, s.Only(t).Text)
}

func TestLongMessagesAreCutAndKeepTheirLink(t *testing.T) {
	limits := map[string]struct{ characters, bytes int }{
		"slack": {40_000, 1 << 20}, "teams": {28_000, 14_000}, "lark": {20_000, 20_000},
		"telegram": {4096, 1 << 20}, "zalo": {2000, 1 << 20},
	}
	escaped := map[string]string{"slack<": "&lt;", "lark<": "＜"}
	for kind, limit := range limits {
		for _, unit := range []string{"a", "ệ", "😀", "<", "\x01"} {
			r, err := destination.PrepareNotice(loadChat(t, kind, "https://chat.example", "x").To,
				destination.Notice{Message: strings.Repeat(unit, 50_000), Link: "https://motlan.example/1"})
			require.NoError(t, err)
			text := shownText(r)
			require.LessOrEqual(t, utf16Units(text), limit.characters, kind)
			require.LessOrEqual(t, len(r.Preview().Body), limit.bytes, kind)
			require.Greater(t, utf8.RuneCountInString(text), 900, kind)
			require.True(t, strings.HasSuffix(text, cmp.Or(escaped[kind+unit], unit)+"…\nhttps://motlan.example/1"), kind)
		}
	}
	exact := strings.Repeat("ệ", 2000)
	require.Equal(t, exact, shownText(loadChat(t, "zalo", "https://chat.example", exact).Prepare(t, `{}`)))
}

func TestChatReplies(t *testing.T) {
	for _, c := range []struct {
		kind   string
		status int
		body   string
		want   pb.Outcome
		after  time.Duration
	}{
		{"slack", 200, "ok", run.OK, 0},
		{"slack", 200, `{"ok": false}`, run.Failed, 0},
		{"slack", 400, "invalid_payload", run.Failed, 0},
		{"slack", 404, "channel_not_found", run.Auth, 0},
		{"slack", 410, "channel_is_archived", run.Auth, 0},
		{"slack", 429, "", run.Wait, 0},
		{"teams", 202, "", run.OK, 0},
		{"teams", 200, "Microsoft Teams endpoint returned HTTP error 429 with ContextId 1", run.Wait, 0},
		{"teams", 200, "Microsoft Teams endpoint returned HTTP error 413", run.Failed, 0},
		{"teams", 200, "Webhook message delivery failed with error: A task was canceled.", run.Unknown, 0},
		{"teams", 200, "1", run.OK, 0},
		{"lark", 200, `{"code": 0}`, run.OK, 0},
		{"lark", 200, `{"code": 11232}`, run.Wait, 0},
		{"telegram", 403, `{"ok": false, "error_code": 403, "description": "Rate limit exceeded"}`, run.Wait, 0},
		{"slack", 403, `rate_limited`, run.Wait, 0},
		{"lark", 400, `{"code": 11232}`, run.Wait, 0},
		{"lark", 400, `{"code": 9499, "msg": "too many request"}`, run.Wait, 0},
		{"lark", 200, `{"code": 9499, "msg": "Too Many Requests"}`, run.Wait, 0},
		{"lark", 400, `{"code": 9499, "msg": "Bad Request"}`, run.Failed, 0},
		{"lark", 200, `{"code": 19021}`, run.Auth, 0},
		{"lark", 200, `{"code": 19024}`, run.Failed, 0},
		{"lark", 500, `{"code": 1}`, run.Unknown, 0},
		{"lark", 200, drivertest.Page, run.Unknown, 0},
		{"telegram", 200, `{"ok": true}`, run.OK, 0},
		{"telegram", 429, `{"ok": false, "error_code": 429, "parameters": {"retry_after": 7}}`, run.Wait, 7 * time.Second},
		{"telegram", 400, `{"ok": false, "error_code": 400}`, run.Failed, 0},
		{"telegram", 404, `{"ok": false, "error_code": 404}`, run.Auth, 0},
		{"telegram", 502, drivertest.Page, run.Unknown, 0},
		{"telegram", 200, drivertest.Page, run.Unknown, 0},
		{"zalo", 200, `{"ok": false, "error_code": 401}`, run.Auth, 0},
		{"zalo", 200, `{"ok": false, "error_code": 429}`, run.Wait, 0},
		{"zalo", 200, `{"ok": false, "error_code": 200}`, run.Failed, 0},
		{"zalo", 200, `{"ok": false}`, run.Failed, 0},
		{"zalo", 200, `{"ok": {}}`, run.Failed, 0},
	} {
		s := drivertest.Serve(t, drivertest.Answering(c.status, c.body))
		reply := drivertest.Send(t, loadChat(t, c.kind, s.URL, "x").Prepare(t, `{}`))
		require.Equal(t, c.want, reply.Outcome, "%+v", c)
		require.Equal(t, c.after, reply.RetryAfter)
		s.Only(t)
	}
}

func TestLarkIsSignedWhenItIsSent(t *testing.T) {
	s := drivertest.Serve(t, drivertest.Answering(200, `{"code": 0}`))
	r := load(t, s.As("lark", "secret: demo"), "text: hi").Prepare(t, `{}`)
	hash, c := r.Hash(), drivertest.NewClient(t)
	c.Now = func() time.Time { return time.Unix(100, 0) }
	c.Send(drivertest.Within(t, drivertest.Patience), r, destination.Credential{})
	require.JSONEq(t, `{"msg_type": "text", "content": {"text": "hi"},
		"timestamp": "100", "sign": "jquNHnVOwmDRfw+vqTIrY5dooJAgi5EcRtLsQE4wfXg="}`, s.Only(t).Text)
	require.Equal(t, hash, r.Hash())
}

func FuzzChatHoles(f *testing.F) {
	drivertest.Seed(f)
	kinds := []drivertest.Fixture{
		loadChat(f, "slack", "https://chat.example", `<\(.)>`),
		loadChat(f, "lark", "https://chat.example", `<\(.)>`),
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range kinds {
			r, err := destination.Prepare(c.To, c.Step, expr.Scope{Record: text})
			require.NoError(t, err)
			require.NotEmpty(t, shownText(r))
			require.NotContains(t, shownText(r), "<")
		}
	})
}

func TestWebhook(t *testing.T) {
	s := drivertest.Serve(t, drivertest.Answering(200, "Accepted"))
	f := load(t, s.As("webhook"), `text: 'Đơn \(.name)'`)
	require.Equal(t, `"Accepted"`, drivertest.Send(t, f.Prepare(t, `{"name": "#1 \"a\""}`)).Result)
	require.JSONEq(t, `{"text": "Đơn #1 \"a\""}`, s.Only(t).Text)

	r, err := destination.PrepareNotice(f.To, destination.Notice{Kind: "silence", State: "firing", Shop: "hoa-my", Message: "m", Link: "l"})
	require.NoError(t, err)
	require.JSONEq(t, `{"kind": "silence", "state": "firing", "shop": "hoa-my", "message": "m", "link": "l"}`,
		string(r.Preview().Body))

	_, err = destination.PrepareNotice(load(t, drivertest.Kho, "path: /x").To, destination.Notice{})
	require.ErrorContains(t, err, "takes no notices")
}
