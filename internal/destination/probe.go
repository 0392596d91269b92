package destination

import (
	"context"
	"errors"
	"io"
	netmail "net/mail"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
)

// HasLogin reports whether a destination has something that TryLogin can test.
func HasLogin(to *config.Destination) bool { return to.Type == "email" || accountOf(to) != "" }

// TryLogin fetches a token and drops it, and logs in to a mail server and leaves. A Reply says why it could not.
func (c *Client) TryLogin(ctx context.Context, to *config.Destination) *run.Reply {
	var with Credential
	if accountOf(to) != "" {
		value, _, failed := c.fetch(ctx, to)
		if failed != nil || to.Type != "email" {
			return failed
		}
		with.value = config.Secret(value)
	}
	ctx, cancel := context.WithTimeout(ctx, to.Timeout.Duration)
	defer cancel()
	if err := c.visitMailServer(ctx, to, with); err != nil {
		return new(smtpReply(errors.Join(err, ctx.Err()), false, with))
	}
	return nil
}

func (c *Client) visitMailServer(ctx context.Context, to *config.Destination, with Credential) error {
	from, err := netmail.ParseAddress(to.From)
	if err != nil {
		return err
	}
	conn, err := c.dialer.DialContext(ctx, "tcp", smtpAddress(to))
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	session, err := c.greet(cappedConn{conn, io.LimitReader(conn, maxReply)}, to, (&letter{from: from}).domain(), with)
	if err == nil {
		_ = session.Quit() // the login has been proved
	}
	return err
}
