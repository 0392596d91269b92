package sandbox

import (
	"io"
	"log"
	"net"

	"github.com/emersion/go-smtp"

	"github.com/motlan/motlan/internal/cli/standin"
)

// OpenSMTP serves the stand-in as a mail server with no TLS and no login, on a free port until stop is called.
func (s *StandIn) OpenSMTP() (address *net.TCPAddr, stop func(), err error) {
	listener, err := net.Listen("tcp", standin.FreePort)
	if err != nil {
		return nil, nil, err
	}
	server := smtp.NewServer(smtp.BackendFunc(func(conn *smtp.Conn) (smtp.Session, error) {
		return mailSession{s, conn.Conn()}, nil
	}))
	server.ErrorLog = log.New(io.Discard, "", 0) // it would report the connections that are broken on purpose
	go func() { _ = server.Serve(listener) }()   // it ends with its listener
	return listener.Addr().(*net.TCPAddr), func() { _ = listener.Close() }, nil
}

type mailSession struct {
	standIn *StandIn
	conn    net.Conn
}

func (mailSession) Mail(string, *smtp.MailOptions) error { return nil }
func (mailSession) Rcpt(string, *smtp.RcptOptions) error { return nil }
func (mailSession) Reset()                               {}
func (mailSession) Logout() error                        { return nil }

func (m mailSession) Data(letter io.Reader) error {
	if _, err := io.Copy(io.Discard, letter); err != nil {
		return err
	}
	switch m.standIn.take("", "") {
	case BrieflyDown:
		return &smtp.SMTPError{Code: 451, Message: "try again later"}
	case RefusesData:
		return &smtp.SMTPError{Code: 550, Message: RefusalReason}
	case LosesReply:
		return m.conn.Close()
	}
	return nil
}
