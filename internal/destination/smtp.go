package destination

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"slices"
	"strings"
	"time"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/run"
)

// maxGoodbye bounds the wait for an answer to QUIT, which changes nothing.
const maxGoodbye = time.Second

var (
	errNoStartTLS = errors.New("the server does not offer STARTTLS; check `port` and `tls`")
	errNoLogin    = errors.New("the server offers no login by PLAIN or LOGIN; check `tls`, or remove `username`")
)

// sendLetter drives the conversation itself, since the outcome depends on how far it got:
// until the final dot, the server has accepted nothing.
func (c *Client) sendLetter(ctx context.Context, r *Request) run.Reply {
	conn, err := c.dialer.DialContext(ctx, "tcp", smtpAddress(r.To))
	if err != nil {
		return smtpReply(err, false)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	message := r.letter.message(c.now().In(r.To.Zone.Location))
	session, err := c.greet(cappedConn{conn, io.LimitReader(conn, maxReply)}, r.To, r.letter.domain())
	if err != nil {
		return smtpReply(errors.Join(err, ctx.Err()), false)
	}
	dot, err := offer(session, message)
	if err == nil && overdue(ctx) {
		err = context.DeadlineExceeded
	}
	if err != nil {
		return smtpReply(errors.Join(err, ctx.Err()), false)
	}
	if err := dot.Close(); err != nil {
		return smtpReply(errors.Join(err, ctx.Err()), true)
	}
	_ = conn.SetDeadline(time.Now().Add(maxGoodbye))
	_ = session.Quit()
	result := expr.Encode(map[string]any{"message_id": message.GetMessageID()})
	return run.Reply{Outcome: run.OK, Status: 250, Result: result}
}

// A cappedConn ends a server's endless reply.
type cappedConn struct {
	net.Conn
	capped io.Reader
}

func (c cappedConn) Read(p []byte) (int, error) { return c.capped.Read(p) }

func (c *Client) greet(conn net.Conn, to *config.Destination, name string) (*smtp.Client, error) {
	secure := &tls.Config{ServerName: to.Host, RootCAs: c.transport.TLSClientConfig.RootCAs}
	if to.TLS == "implicit" {
		conn = tls.Client(conn, secure)
	}
	session, err := smtp.NewClient(conn, to.Host)
	if err != nil {
		return nil, err
	}
	if err := session.Hello(name); err != nil {
		return nil, err
	}
	if to.TLS == "starttls" {
		if offered, _ := session.Extension("STARTTLS"); !offered {
			return nil, errNoStartTLS
		}
		if err := session.StartTLS(secure); err != nil {
			return nil, err
		}
	}
	return session, logIn(session, to)
}

func logIn(session *smtp.Client, to *config.Destination) error {
	if to.Username == "" {
		return nil
	}
	_, offered := session.Extension("AUTH")
	switch methods, inClear := strings.Fields(strings.ToUpper(offered)), to.TLS == "none"; {
	case slices.Contains(methods, "PLAIN"):
		return session.Auth(smtp.PlainAuth("", to.Username, string(to.Password), to.Host, inClear))
	case slices.Contains(methods, "LOGIN"):
		return session.Auth(smtp.LoginAuth(to.Username, string(to.Password), to.Host, inClear))
	}
	return errNoLogin
}

// offer sends all but the final dot, which closing its result sends. If one recipient is refused, nobody
// gets the letter, so that a replay reaches nobody twice.
func offer(session *smtp.Client, message *mail.Msg) (io.Closer, error) {
	from, fromErr := message.GetSender(false)
	recipients, toErr := message.GetRecipients()
	if err := errors.Join(fromErr, toErr); err != nil {
		return nil, err
	}
	if err := session.Mail(from); err != nil {
		return nil, err
	}
	for _, recipient := range recipients {
		if err := session.Rcpt(recipient); err != nil {
			return nil, err
		}
	}
	data, err := session.Data()
	if err != nil {
		return nil, err
	}
	_, err = message.WriteTo(data)
	return data, err
}

func smtpReply(err error, dotSent bool) run.Reply {
	var refusal *textproto.Error
	switch {
	case errors.Is(err, errNoLogin):
		return run.Reply{Outcome: run.Auth, Reason: phrase.Verbatim(errNoLogin.Error())}
	case errors.Is(err, errNoStartTLS):
		return run.Reply{Outcome: run.Retry, Reason: phrase.Verbatim("nothing was sent: " + errNoStartTLS.Error())}
	case !errors.As(err, &refusal) || refusal.Code < 400 || refusal.Code > 599:
		return (&silence{sent: dotSent, cause: err}).reply(false)
	}
	reply := run.Reply{
		Outcome: run.Failed, Status: refusal.Code,
		Reason: phrase.Verbatim(fmt.Sprintf("the mail server answered %d: %s", refusal.Code, shorten(refusal.Msg, maxExcerpt))),
	}
	switch {
	case refusal.Code < 500:
		reply.Outcome = run.Retry
	case refusal.Code/10 == 53: // 530, 534, 535 and 538 are about the login
		reply.Outcome = run.Auth
	}
	return reply
}
