package email

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/destination/drivertest"
)

// A mailServer speaks real SMTP. Its script may fail the commands MAIL, RCPT and "." (the final dot).
type mailServer struct {
	port        int
	certificate *x509.Certificate
	script      script
	logins      []string

	mu     sync.Mutex
	emails []delivered
}

type script func(command, argument string) error

type delivered struct {
	to     []string
	data   string
	secure bool
}

var errCut = errors.New("cut the connection")

func serveMail(t *testing.T, security string, script script, logins ...string) *mailServer {
	borrowed := drivertest.Unstarted(t, nil) // for httptest's certificate
	borrowed.StartTLS()
	secure := &tls.Config{Certificates: borrowed.TLS.Certificates}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	m := &mailServer{port: listener.Addr().(*net.TCPAddr).Port, certificate: borrowed.Certificate(), script: script}
	m.logins = logins
	s := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return &mailSession{mailServer: m, conn: conn}, nil
	}))
	s.AllowInsecureAuth, s.ErrorLog = true, log.New(io.Discard, "", 0)
	switch security {
	case "starttls":
		s.TLSConfig = secure
	case "implicit":
		listener = tls.NewListener(listener, secure)
	}
	go func() { _ = s.Serve(listener) }()
	t.Cleanup(func() { _ = listener.Close(); _ = s.Close() })
	return m
}

func (m *mailServer) as(security, more string) string {
	return fmt.Sprintf(`type: email, host: 127.0.0.1, port: %d, tls: %s, from: "Cửa hàng <shop@hoamy.example>",
        recipients: [kho@hoamy.example], %s`, m.port, security, more)
}

func (m *mailServer) delivered() []delivered {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.emails)
}

type mailSession struct {
	*mailServer
	conn *smtp.Conn
	to   []string
}

func (s *mailSession) play(command, argument string) error {
	if s.script == nil {
		return nil
	}
	err := s.script(command, argument)
	if errors.Is(err, errCut) {
		_ = s.conn.Conn().Close()
	}
	return err
}

func (*mailSession) Reset()        {}
func (*mailSession) Logout() error { return nil }

func (s *mailSession) AuthMechanisms() []string {
	if s.logins == nil {
		return []string{sasl.Plain}
	}
	return s.logins
}

func (*mailSession) Auth(mechanism string) (sasl.Server, error) {
	if mechanism == sasl.Login {
		return &loginDialogue{}, nil
	}
	return sasl.NewPlainServer(checkPassword), nil
}

func checkPassword(_, username, password string) error {
	if username != "shop" || password != "right-password" {
		return smtp.ErrAuthFailed
	}
	return nil
}

// A loginDialogue is the server's side of AUTH LOGIN, which go-sasl leaves out.
type loginDialogue struct{ said []string }

func (d *loginDialogue) Next(response []byte) ([]byte, bool, error) {
	if d.said = append(d.said, string(response)); len(d.said) < 3 {
		return []byte([]string{"Username:", "Password:"}[len(d.said)-1]), false, nil
	}
	return nil, true, checkPassword(d.said[0], d.said[1], d.said[2])
}

func (s *mailSession) Mail(from string, _ *smtp.MailOptions) error { return s.play("MAIL", from) }

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = append(s.to, to)
	return s.play("RCPT", to)
}

func (s *mailSession) Data(r io.Reader) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	_, secure := s.conn.TLSConnectionState()
	s.mu.Lock()
	s.emails = append(s.emails, delivered{s.to, string(data), secure})
	s.mu.Unlock()
	return s.play(".", "")
}
