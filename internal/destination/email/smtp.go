package email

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
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// maxQuit bounds the wait for an answer to QUIT, which changes nothing.
const maxQuit = time.Second

var errNoStartTLS = errors.New("the server does not offer STARTTLS")

// Refusals whose status suggests a bad email, though the cause is the account. The numbers are RFC 3463's.
var (
	passwordsOff = regexp.MustCompile(`^5\.7\.30\b`) // Microsoft 365
	loginNeeded  = regexp.MustCompile(`^5\.7\.(8|9|14|57|139)\b`)
	sendingLimit = regexp.MustCompile(`^5\.4\.5\b|SubmissionQuotaExceeded`) // Gmail; Microsoft 365
)

// Send implements destination.Call. It runs the SMTP dialogue itself, since the outcome depends on how far that got:
// until the final dot, the server has accepted nothing.
func (e *email) Send(ctx context.Context, c *destination.Client, with destination.Credential) run.Reply {
	// A notice comes with no token. It may say that NATS is down, and the shared tokens are stored there.
	if e.to.OAuth2 != nil && with.Value == "" {
		return c.WithLocalToken(ctx, e.to, func(with destination.Credential) run.Reply { return e.Send(ctx, c, with) })
	}
	conn, err := c.Dialer.DialContext(ctx, "tcp", smtpAddress(e.to))
	if err != nil {
		return smtpReply(err, false, with)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	message := e.message(c.Now().In(e.to.Zone.Location))
	session, err := greet(c, conn, e.to, domain(e.from), with)
	if err != nil {
		return smtpReply(errors.Join(err, ctx.Err()), false, with)
	}
	dot, err := sendUntilDot(session, message)
	if err == nil && destination.Overdue(ctx) {
		err = context.DeadlineExceeded
	}
	if err != nil {
		return smtpReply(errors.Join(err, ctx.Err()), false, with)
	}
	if err := dot.Close(); err != nil {
		return smtpReply(errors.Join(err, ctx.Err()), true, with)
	}
	_ = conn.SetDeadline(time.Now().Add(maxQuit))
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

func greet(c *destination.Client, conn net.Conn, to *config.Destination, name string, with destination.Credential) (*smtp.Client, error) {
	conn = cappedConn{conn, io.LimitReader(conn, destination.MaxReply)}
	secure := &tls.Config{ServerName: to.Host, RootCAs: c.Transport.TLSClientConfig.RootCAs}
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

// sendUntilDot sends all but the final dot, which closing its result sends. If one recipient is refused, nobody
// gets the email, so that a replay reaches nobody twice.
func sendUntilDot(session *smtp.Client, message *mail.Msg) (io.Closer, error) {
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

func smtpReply(err error, dotSent bool, with destination.Credential) run.Reply {
	refusal, answered := errors.AsType[*textproto.Error](err)
	login, atLogin := errors.AsType[refusedLogin](err)
	switch {
	case atLogin && !answered:
		return run.Reply{Outcome: run.Auth, Reason: phrase.Of(login.error)}
	case errors.Is(err, errNoStartTLS):
		return run.Reply{Outcome: run.Retry, Reason: phrase.New("mail.no_starttls")}
	case !answered || refusal.Code < 400 || refusal.Code > 599:
		return (&destination.NoReply{Sent: dotSent, Cause: err}).Reply(false)
	}
	text := destination.Excerpt(expr.Text(mask.WithoutSecrets(with.Secrets(), refusal.Msg)))
	reply := run.Reply{
		Outcome: run.Failed, Status: refusal.Code, Reason: phrase.New("mail.answered", "Code", refusal.Code, "Text", text),
	}
	switch {
	case refusal.Code < 500:
		reply.Outcome = run.Retry
	case sendingLimit.MatchString(text):
		reply.Outcome, reply.Reason = run.Wait, phrase.New("mail.daily_limit").Because(reply.Reason)
	case passwordsOff.MatchString(text) && with.Value == "":
		reply.Outcome, reply.Reason = run.Auth, phrase.New("mail.passwords_off").Because(reply.Reason)
	case atLogin, refusal.Code/10 == 53, passwordsOff.MatchString(text), loginNeeded.MatchString(text):
		reply.Outcome = run.Auth // 530, 534, 535 and 538 are about the login
	}
	return reply
}
