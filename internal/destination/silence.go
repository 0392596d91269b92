package destination

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"

	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/run"
)

// A silence is a call that got no answer.
type silence struct {
	sent  bool // the destination may have received it
	cause error
}

func (s *silence) reply(lookup bool) run.Reply {
	if !s.sent {
		return run.Reply{Outcome: run.Retry, Reason: phrase.Verbatim("nothing was sent: " + describe(s.cause))}
	}
	return doubtful(lookup, "no answer came: "+describe(s.cause))
}

func doubtful(lookup bool, why string) run.Reply {
	if lookup {
		return run.Reply{Outcome: run.Retry, Reason: phrase.Verbatim("the lookup was sent, but " + why)}
	}
	return run.Reply{Outcome: run.Unknown, Reason: phrase.Verbatim("it was sent, but " + why)}
}

// describe puts a network error in plain words. The error's own text may quote a URL or the reply.
func describe(err error) string {
	var (
		dns         *net.DNSError
		certificate *tls.CertificateVerificationError
		notTLS      tls.RecordHeaderError
		system      *os.SyscallError
		network     net.Error
	)
	switch {
	case errors.As(err, &dns):
		return "the host's name could not be resolved"
	case errors.As(err, &certificate):
		return "its certificate is not trusted (" + certificate.Err.Error() + ")"
	case errors.As(err, &notTLS), errors.Is(err, http.ErrSchemeMismatch):
		return "it does not speak TLS on that port"
	case errors.Is(err, context.DeadlineExceeded), errors.As(err, &network) && network.Timeout():
		return "the time ran out"
	case errors.Is(err, context.Canceled):
		return "Motlan was stopping"
	case errors.As(err, &system):
		return system.Err.Error()
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection was closed"
	}
	return "the connection failed"
}
