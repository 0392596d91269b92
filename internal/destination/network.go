package destination

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"syscall"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
)

// A NoReply is a call that got no reply.
type NoReply struct {
	// Sent means that the destination may have received the call.
	Sent  bool
	Cause error
}

// Reply is retry for a call that was not sent, and else what InDoubt gives.
func (n *NoReply) Reply(lookup bool) run.Reply {
	if !n.Sent {
		return run.Reply{Outcome: run.Retry, Reason: phrase.New("reply.not_sent").Because(Describe(n.Cause))}
	}
	return InDoubt(lookup, phrase.New("reply.none").Because(Describe(n.Cause)))
}

// InDoubt is the Reply for a call that may have taken effect. A lookup has no effect, so it can be retried.
func InDoubt(lookup bool, why phrase.Phrase) run.Reply {
	if lookup {
		return run.Reply{Outcome: run.Retry, Reason: phrase.New("reply.lookup_sent").Because(why)}
	}
	return run.Reply{Outcome: run.Unknown, Reason: phrase.New("reply.sent").Because(why)}
}

// Describe puts a network error in plain words. The error's own text may quote a URL or the reply.
func Describe(err error) phrase.Phrase {
	var (
		certificate *tls.CertificateVerificationError
		system      *os.SyscallError
		network     net.Error
	)
	switch {
	case errors.As(err, new(*net.DNSError)):
		return phrase.New("reply.network.dns")
	case errors.As(err, &certificate):
		return phrase.New("reply.network.certificate").Because(certificate.Err)
	case errors.As(err, new(tls.RecordHeaderError)), errors.Is(err, http.ErrSchemeMismatch):
		return phrase.New("reply.network.not_tls")
	case errors.Is(err, context.DeadlineExceeded), errors.As(err, &network) && network.Timeout():
		return phrase.New("reply.network.timeout")
	case errors.Is(err, context.Canceled):
		return phrase.New("reply.network.stopping")
	case errors.As(err, &system):
		return describeSystem(system.Err)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return phrase.New("reply.network.closed")
	}
	return phrase.New("reply.network.failed")
}

// describeSystem keeps the system's English words only for a rare error, where they are the one clue.
func describeSystem(err error) phrase.Phrase {
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return phrase.New("reply.network.refused")
	case errors.Is(err, syscall.ECONNRESET):
		return phrase.New("reply.network.reset")
	case errors.Is(err, syscall.EPIPE), errors.Is(err, syscall.ECONNABORTED):
		return phrase.New("reply.network.closed")
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.ENETDOWN):
		return phrase.New("reply.network.unreachable")
	}
	return phrase.New("reply.network.system").Because(err)
}
