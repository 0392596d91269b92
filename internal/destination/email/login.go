package email

import (
	"cmp"
	"context"
	"errors"
	netmail "net/mail"
	"net/textproto"
	"slices"
	"strings"

	"github.com/wneessen/go-mail/smtp"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
)

// A refusedLogin is a mail server's answer to AUTH, or the lack of a login that Motlan could use.
type refusedLogin struct{ error }

func (r refusedLogin) Unwrap() error { return r.error }

func logIn(session *smtp.Client, to *config.Destination, with destination.Credential) error {
	if to.Username == "" && to.OAuth2 == nil {
		return nil
	}
	_, offered := session.Extension("AUTH")
	var login smtp.Auth
	switch methods, inClear := strings.Fields(strings.ToUpper(offered)), to.TLS == "none"; {
	case to.OAuth2 != nil && slices.Contains(methods, "XOAUTH2"):
		login = smtp.XOAuth2Auth(mailbox(to), with.Token())
	case to.OAuth2 != nil:
		return refusedLogin{phrase.New("mail.no_xoauth2")}
	case slices.Contains(methods, "PLAIN"):
		login = smtp.PlainAuth("", to.Username, string(to.Password), to.Host, inClear)
	case slices.Contains(methods, "LOGIN"):
		login = smtp.LoginAuth(to.Username, string(to.Password), to.Host, inClear)
	case slices.Contains(methods, "XOAUTH2"):
		return refusedLogin{phrase.New("mail.only_xoauth2")}
	default:
		return refusedLogin{phrase.New("mail.no_login")}
	}
	err := session.Auth(login)
	if answer, answered := errors.AsType[*textproto.Error](err); answered && answer.Code/100 == 5 {
		return refusedLogin{err}
	}
	return err
}

// mailbox is whom an OAuth2 token logs in as.
func mailbox(to *config.Destination) string {
	from, err := netmail.ParseAddress(to.From)
	if err != nil {
		return to.Username
	}
	return cmp.Or(to.Username, from.Address)
}

func checkLogin(ctx context.Context, c *destination.Client, to *config.Destination, with destination.Credential) *run.Reply {
	if err := logInAndQuit(ctx, c, to, with); err != nil {
		return new(smtpReply(errors.Join(err, ctx.Err()), false, with))
	}
	return nil
}

func logInAndQuit(ctx context.Context, c *destination.Client, to *config.Destination, with destination.Credential) error {
	from, err := netmail.ParseAddress(to.From)
	if err != nil {
		return err
	}
	conn, err := c.Dialer.DialContext(ctx, "tcp", smtpAddress(to))
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	session, err := greet(c, conn, to, domain(from), with)
	if err == nil {
		_ = session.Quit() // the login has been proved
	}
	return err
}
