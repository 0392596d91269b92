package destination

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/textproto"
	"regexp"
	"time"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// maxGoodbye bounds the wait for an answer to QUIT, which changes nothing.
const maxGoodbye = time.Second

var errNoStartTLS = errors.New("the server does not offer STARTTLS")

// What a refusal's text says, where its status would blame the letter. The numbers are RFC 3463's.
var (
	passwordsOff = regexp.MustCompile(`^5\.7\.30\b`) // Microsoft 365
	loginNeeded  = regexp.MustCompile(`^5\.7\.(8|9|14|57|139)\b`)
	sendingLimit = regexp.MustCompile(`^5\.4\.5\b|SubmissionQuotaExceeded`) // Gmail; Microsoft 365
)

// sendLetter drives the conversation itself, since the outcome depends on how far it got:
// until the final dot, the server has accepted nothing.
func (c *Client) sendLetter(ctx context.Context, r *Request, with Credential) run.Reply {
	if r.To.OAuth2 != nil && with.value == "" {
		return c.sendWithOwnToken(ctx, r)
	}
	conn, err := c.dialer.DialContext(ctx, "tcp", smtpAddress(r.To))
	if err != nil {
		return smtpReply(err, false, with)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	message := r.letter.message(c.now().In(r.To.Zone.Location))
	session, err := c.greet(cappedConn{conn, io.LimitReader(conn, maxReply)}, r.To, r.letter.domain(), with)
	if err != nil {
		return smtpReply(errors.Join(err, ctx.Err()), false, with)
	}
	dot, err := offer(session, message)
	if err == nil && overdue(ctx) {
		err = context.DeadlineExceeded
	}
	if err != nil {
		return smtpReply(errors.Join(err, ctx.Err()), false, with)
	}
	if err := dot.Close(); err != nil {
		return smtpReply(errors.Join(err, ctx.Err()), true, with)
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

func (c *Client) greet(conn net.Conn, to *config.Destination, name string, with Credential) (*smtp.Client, error) {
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
	return session, logIn(session, to, with)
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

func smtpReply(err error, dotSent bool, with Credential) run.Reply {
	refusal, answered := errors.AsType[*textproto.Error](err)
	login, atLogin := errors.AsType[refusedLogin](err)
	switch {
	case atLogin && !answered:
		return run.Reply{Outcome: run.Auth, Reason: phrase.Of(login.error)}
	case errors.Is(err, errNoStartTLS):
		return run.Reply{Outcome: run.Retry, Reason: phrase.New("mail.no_starttls")}
	case !answered || refusal.Code < 400 || refusal.Code > 599:
		return (&silence{sent: dotSent, cause: err}).reply(false)
	}
	text := shorten(hideText(refusal.Msg, with.secrets()), maxExcerpt)
	reply := run.Reply{
		Outcome: run.Failed, Status: refusal.Code, Reason: phrase.New("mail.answered", "Code", refusal.Code, "Text", text),
	}
	switch {
	case refusal.Code < 500:
		reply.Outcome = run.Retry
	case sendingLimit.MatchString(text):
		reply.Outcome, reply.Reason = run.Wait, phrase.New("mail.daily_limit").Because(reply.Reason)
	case passwordsOff.MatchString(text) && with.value == "":
		reply.Outcome, reply.Reason = run.Auth, phrase.New("mail.passwords_off").Because(reply.Reason)
	case atLogin, refusal.Code/10 == 53, passwordsOff.MatchString(text), loginNeeded.MatchString(text):
		reply.Outcome = run.Auth // 530, 534, 535 and 538 are about the login
	}
	return reply
}
