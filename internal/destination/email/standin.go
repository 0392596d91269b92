package email

import (
	"io"
	"log"
	"net"

	"github.com/emersion/go-smtp"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// serveStandIn is a mail server with no TLS and no login.
func serveStandIn(listener net.Listener, to *config.Destination, next func() pb.Outcome, refusal string) {
	address := listener.Addr().(*net.TCPAddr)
	to.Host, to.Port, to.TLS = address.IP.String(), address.Port, "none"
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return standInSession{conn.Conn(), next, refusal}, nil
	}))
	server.ErrorLog = log.New(io.Discard, "", 0) // it would report the connections that are broken on purpose
	go func() { _ = server.Serve(listener) }()   // it ends with its listener
}

type standInSession struct {
	conn    net.Conn
	next    func() pb.Outcome
	refusal string
}

func (standInSession) Mail(string, *smtp.MailOptions) error { return nil }
func (standInSession) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (standInSession) Reset()                               {}
func (standInSession) Logout() error                        { return nil }

func (s standInSession) Data(message io.Reader) error {
	if _, err := io.Copy(io.Discard, message); err != nil {
		return err
	}
	switch s.next() {
	case run.Retry:
		return &smtp.SMTPError{Code: 451, Message: "try again later"}
	case run.Failed:
		return &smtp.SMTPError{Code: 550, Message: s.refusal}
	case run.Unknown:
		return s.conn.Close()
	}
	return nil
}
