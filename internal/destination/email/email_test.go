package email

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func load(t testing.TB, to, step string) drivertest.Fixture {
	t.Helper()
	return drivertest.Load(t, to, step, Driver)
}

const (
	office     = "type: email, host: mail.example, from: shop@hoamy.example, recipients: [kho@hoamy.example]"
	plainEmail = "subject: s, text: t"
)

func TestAnEmailArrivesIntact(t *testing.T) {
	for _, security := range []string{"none", "starttls", "implicit"} {
		m := serveMail(t, security, nil)
		f := load(t, m.as(security, "username: shop, password: right-password"),
			`recipients: .to, subject: 'Duyệt chi \(.note)', text: 'Ghi chú: \(.note)', html: '<p>\(.note)</p>'`)
		r := f.Prepare(t, `{"to": "Lan <lan@hoamy.example>; minh@hoamy.example",
			"note": "<b>gấp\r\nBcc: x@y.example\r\n.\r\nhết"}`)

		reply := drivertest.Trusting(t, m.certificate).Send(drivertest.Within(t, drivertest.Patience), r, destination.Credential{})

		const id = "<" + drivertest.StepKey + "@hoamy.example>"
		require.Equal(t, run.Reply{Outcome: run.OK, Status: 250, Result: `{"message_id":"` + id + `"}`}, reply)
		require.Len(t, m.delivered(), 1)
		got := m.delivered()[0]
		require.Equal(t, security != "none", got.secure)
		require.Equal(t, []string{"lan@hoamy.example", "minh@hoamy.example"}, got.to)
		message, err := mail.ReadMessage(strings.NewReader(got.data))
		require.NoError(t, err)
		require.Equal(t, id, message.Header.Get("Message-Id"))
		require.Empty(t, message.Header.Get("Bcc"))
		require.Equal(t, "Duyệt chi <b>gấp Bcc: x@y.example . hết", decodedHeader(t, message, "Subject"))
		require.Equal(t, "Cửa hàng <shop@hoamy.example>", decodedHeader(t, message, "From"))
		require.Equal(t, []string{
			"Ghi chú: <b>gấp\r\nBcc: x@y.example\r\n.\r\nhết",
			"<p>&lt;b&gt;gấp\r\nBcc: x@y.example\r\n.\r\nhết</p>",
		}, parts(t, message))
	}
}

func decodedHeader(t require.TestingT, message *mail.Message, name string) string {
	text, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get(name))
	require.NoError(t, err)
	return text
}

func parts(t *testing.T, message *mail.Message) (texts []string) {
	_, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	require.NoError(t, err)
	for reader := multipart.NewReader(message.Body, params["boundary"]); ; {
		part, err := reader.NextPart()
		if err != nil {
			return texts
		}
		text, _ := io.ReadAll(part)
		texts = append(texts, string(text))
	}
}

func TestSMTPOutcomes(t *testing.T) {
	refusal := func(code int) error { return &smtp.SMTPError{Code: code, Message: "no"} }
	enhanced := func(code smtp.EnhancedCode) error {
		return &smtp.SMTPError{Code: 550, EnhancedCode: code, Message: "no"}
	}
	for _, c := range []struct {
		command, argument string
		fault             error
		want              pb.Outcome
		dots              int
	}{
		{"MAIL", "shop@", errCut, run.Retry, 0},
		{"RCPT", "b@", errCut, run.Retry, 0},
		{".", "", errCut, run.Unknown, 1},
		{"MAIL", "shop@", context.Canceled, run.Retry, 0},
		{".", "", context.Canceled, run.Unknown, 1},
		{"MAIL", "shop@", refusal(421), run.Retry, 0},
		{"MAIL", "shop@", refusal(530), run.Auth, 0},
		{"MAIL", "shop@", enhanced(smtp.EnhancedCode{5, 7, 30}), run.Auth, 0},
		{"MAIL", "shop@", enhanced(smtp.EnhancedCode{5, 4, 5}), run.Wait, 0},
		{"RCPT", "b@", enhanced(smtp.EnhancedCode{5, 7, 1}), run.Failed, 0},
		{"RCPT", "b@", refusal(450), run.Retry, 0},
		{"RCPT", "b@", refusal(550), run.Failed, 0},
		{".", "", refusal(451), run.Retry, 1},
		{".", "", refusal(554), run.Failed, 1},
	} {
		ctx, giveUp := context.WithCancel(drivertest.Within(t, drivertest.Patience))
		answered := make(chan struct{})
		m := serveMail(t, "none", func(command, argument string) error {
			if command != c.command || !strings.HasPrefix(argument, c.argument) {
				return nil
			}
			if c.fault == context.Canceled { //nolint:errorlint // the table's own value: the server hangs
				giveUp()
				<-answered
			}
			return c.fault
		})
		r := load(t, m.as("none", ""), plainEmail+", recipients: .").Prepare(t, `["a@x.example", "b@x.example"]`)
		reply := drivertest.NewClient(t).Send(ctx, r, destination.Credential{})
		close(answered)
		giveUp()
		require.Equal(t, c.want, reply.Outcome, "%+v: %s", c, reply.Reason.String())
		require.Len(t, m.delivered(), c.dots)
	}
}

func TestNoEmailWithoutTheRightLoginAndTLS(t *testing.T) {
	m := serveMail(t, "none", nil)
	reply := drivertest.Send(t, load(t, m.as("none", "username: shop, password: wrong-password"), plainEmail).Prepare(t, `{}`))
	require.Equal(t, run.Auth, reply.Outcome)
	require.Equal(t, 535, reply.Status)
	drivertest.RequireUnsent(t, drivertest.Send(t, load(t, m.as("starttls", ""), plainEmail).Prepare(t, `{}`)), "does not offer STARTTLS")
	drivertest.RequireUnsent(t, drivertest.Send(t, load(t, m.as("implicit", ""), plainEmail).Prepare(t, `{}`)), "does not speak TLS")
	require.Empty(t, m.delivered())

	untrusted := serveMail(t, "starttls", nil)
	drivertest.RequireUnsent(t, drivertest.Send(t, load(t, untrusted.as("starttls", ""), plainEmail).Prepare(t, `{}`)), "not trusted")

	_, port, _ := net.SplitHostPort(drivertest.RefusedAddress(t))
	down := strings.Replace(office, "mail.example", "127.0.0.1, port: "+port, 1)
	drivertest.RequireUnsent(t, drivertest.Send(t, load(t, down, plainEmail).Prepare(t, `{}`)), "refused")
}

func TestTheLoginThatTheServerOffersIsUsed(t *testing.T) {
	for mechanism, want := range map[string]pb.Outcome{"LOGIN": run.OK, "XOAUTH2": run.Auth} {
		m := serveMail(t, "none", nil, mechanism)
		reply := drivertest.Send(t, load(t, m.as("none", "username: shop, password: right-password"), plainEmail).Prepare(t, `{}`))
		require.Equal(t, want, reply.Outcome, reply.Reason.String())
	}
}

func TestRecipients(t *testing.T) {
	f := load(t, office, plainEmail+", recipients: .")
	for _, same := range []string{
		`"a@x.vn, b@x.vn"`, `" a@x.vn;b@x.vn; "`, `"a@x.vn\r\nb@x.vn\r\n"`,
		`["Chị An <a@x.vn>", null, "", "b@x.vn", "A@X.VN"]`,
	} {
		require.Equal(t, []string{"a@x.vn", "b@x.vn"}, f.Prepare(t, same).Preview().Header["To"], same)
	}
	var crowd []any
	for i := range maxRecipients + 1 {
		crowd = append(crowd, fmt.Sprintf("p%d@x.vn", i))
	}
	for want, record := range map[string]any{
		"there is none": nil, "not an email address": "lan@x.vn\r\nRCPT TO:<lan@y.vn>", "more than 50": crowd,
		"longer than 254": strings.Repeat("lan", 100) + "@x.vn",
	} {
		_, err := destination.Prepare(f.To, f.Step, drivertest.ScopeOf(record))
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "lan")
	}
}

func TestEmailNotice(t *testing.T) {
	m := serveMail(t, "none", nil)
	to := load(t, m.as("none", ""), plainEmail).To
	for _, recipients := range [][]string{nil, {"lan@hoamy.example"}} {
		n := destination.Notice{Subject: "s", Message: "<b>m", Link: "https://m.example/1", Recipients: recipients}
		r, err := destination.PrepareNotice(to, n)
		require.NoError(t, err)
		require.Equal(t, run.OK, drivertest.Send(t, r).Outcome)
	}
	first, second := m.delivered()[0], m.delivered()[1]
	require.Equal(t, []string{"kho@hoamy.example", "lan@hoamy.example"}, append(first.to, second.to...))
	require.Contains(t, first.data, "Content-Type: text/plain")
	require.Contains(t, first.data, "<b>m\r\nhttps://m.example/1")
}

func TestHTMLHoles(t *testing.T) {
	for _, c := range []struct{ html, record, want string }{
		{`<p title="\(.)">`, `"\"><img src=x>"`, `<p title="&#34;&gt;&lt;img&#32;src=x&gt;">`},
		{`<p title=\(.)>`, `"a onclick=b"`, `<p title=a&#32;onclick=b>`},
		{`<a href="https://x.vn/?id=\(.)">`, `"1&admin=1"`, `<a href="https://x.vn/?id=1%26admin%3D1">`},
		{`<a href="\(.)">`, `"https://x.vn/?a=1&b=2"`, `<a href="https://x.vn/?a=1&amp;b=2">`},
		{`<a href="\(.)">\(.)`, `"javascript:x()"`, `<a href="#">javascript:x()`},
	} {
		require.Equal(t, c.want, string(load(t, office, "subject: s, html: '"+c.html+"'").Prepare(t, c.record).Preview().Body))
	}
}

func FuzzEmailHoles(f *testing.F) {
	drivertest.Seed(f)
	c := load(f, office, `subject: '\(.)', html: '<p title="\(.)">\(.)</p>'`)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := destination.Prepare(c.To, c.Step, drivertest.ScopeOf(text))
		require.NoError(t, err)
		markup := func(c rune) bool { return strings.ContainsRune(`<>"`, c) }
		require.Equal(t, `<""><>`,
			string(slices.DeleteFunc([]rune(r.Call.(*email).html), func(c rune) bool { return !markup(c) })))
		require.Equal(t, `<p title="`+text+`">`+text+`</p>`, html.UnescapeString(r.Call.(*email).html))

		var wire bytes.Buffer
		_, err = r.Call.(*email).message(time.Unix(0, 0)).WriteTo(&wire)
		require.NoError(t, err)
		message, err := mail.ReadMessage(&wire)
		require.NoError(t, err)
		require.Equal(t, []string{
			"Content-Transfer-Encoding", "Content-Type", "Date", "From", "Message-Id", "Mime-Version", "Subject", "To",
		}, slices.Sorted(maps.Keys(message.Header)))
		require.Equal(t, r.Call.(*email).subject, decodedHeader(t, message, "Subject"))
	})
}
