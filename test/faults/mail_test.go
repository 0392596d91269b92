package faults_test

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// A mailProvider has turned passwords off, as Microsoft 365 does, and has a daily limit, as Gmail does.
type mailProvider struct {
	port             int
	revoked          atomic.Bool // the first token
	overLimit        atomic.Bool
	letters, refused atomic.Int64
}

func openMailProvider(t *testing.T) *mailProvider {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	m := &mailProvider{port: listener.Addr().(*net.TCPAddr).Port}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return m, nil }))
	server.AllowInsecureAuth, server.ErrorLog = true, log.New(io.Discard, "", 0)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = listener.Close(); _ = server.Close() })
	return m
}

func (m *mailProvider) layer(fields string) string {
	return destinationLayer("mail", "type: email, host: 127.0.0.1, port: %d, tls: none, from: 'Shop <shop@hoamy.example>', "+
		"recipients: [kho@hoamy.example], %s", m.port, fields)
}

func (*mailProvider) Reset()                               {}
func (*mailProvider) Logout() error                        { return nil }
func (*mailProvider) Mail(string, *smtp.MailOptions) error { return nil }
func (*mailProvider) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (*mailProvider) AuthMechanisms() []string             { return []string{sasl.Plain, "XOAUTH2"} }

func (m *mailProvider) Auth(mechanism string) (sasl.Server, error) {
	if mechanism == sasl.Plain {
		return nil, &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 7, 30}, Message: "Basic authentication is not supported"}
	}
	return m, nil
}

// Next is the server's side of XOAUTH2.
func (m *mailProvider) Next(response []byte) (challenge []byte, done bool, _ error) {
	token, sound := strings.CutPrefix(string(response), "user=shop@hoamy.example\x01auth=Bearer mail-token-")
	if !sound || m.revoked.Load() && token == "1\x01\x01" {
		return nil, true, smtp.ErrAuthFailed
	}
	return nil, true, nil
}

func (m *mailProvider) Data(letter io.Reader) error {
	if _, err := io.Copy(io.Discard, letter); err != nil {
		return err
	}
	if m.overLimit.Load() {
		m.refused.Add(1)
		return &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 4, 5}, Message: "Daily user sending limit exceeded."}
	}
	m.letters.Add(1)
	return nil
}

var mailFlow = flowsByNote(map[string]string{"mail": `{name: mail, to: mail, subject: Order, text: Thanks}`})

func TestMailLogsInWithOAuth2OncePasswordsAreOff(t *testing.T) {
	t.Parallel()
	provider, issued := openMailProvider(t), 0
	issuer := openOutsider(t, func(*http.Request, string) (int, string) {
		issued++
		return http.StatusOK, fmt.Sprintf(`{"access_token": "mail-token-%d", "expires_in": 3599}`, issued)
	})
	site := rig.New(t, rig.Shop, mailFlow, provider.layer("username: shop@hoamy.example, password: mail-password"))
	process := site.Serve()
	site.Send(orderNoted(1, "mail"))
	dead := site.AwaitState("1", "dead")
	require.Equal(t, "auth", dead.Class)
	require.Contains(t, dead.Reason, "`oauth2:")

	oauth2 := provider.layer("username: null, password: null, oauth2: {token_url: " + issuer.URL + ", client_id: app, client_secret: app-secret}")
	site.Configure(oauth2)
	for _, command := range []string{"reload", "replay 1"} {
		site.MustRun(strings.Fields(command)...)
	}
	site.AwaitState("1", "done")
	provider.revoked.Store(true)
	site.Send(orderNoted(2, "mail"))
	site.AwaitState("2", "done")
	tokens, _ := issuer.seen()
	require.Equal(t, []int{2, 2}, []int{int(provider.letters.Load()), tokens})

	site.Configure(oauth2, "shops: {hoa-my: {notify: [mail]}}")
	out := site.MustRun("doctor", "--chats", "--listen", process.Hooks)
	require.Regexp(t, `✓ login +hoa-my/mail\n.*✓ alert +hoa-my/mail`, out)
	require.EqualValues(t, 3, provider.letters.Load(), "a notice logs in too")
}

func TestMailWaitsOutTheDailyLimit(t *testing.T) {
	t.Parallel()
	provider := openMailProvider(t)
	provider.overLimit.Store(true)
	site := rig.New(t, rig.Shop, mailFlow, provider.layer("retry: {attempts: 1, first: 100ms, max: 200ms}"))
	site.Serve()
	site.Send(orderNoted(1, "mail"))
	site.Await("more tries than attempts", func() bool { return provider.refused.Load() > 2 })
	provider.overLimit.Store(false)
	site.AwaitState("1", "done")
	require.EqualValues(t, 1, provider.letters.Load())
}
