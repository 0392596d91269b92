package embedded

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/motlan/motlan/internal/phrase"
)

// Fail marks the server as one that must be replaced. Only the first reason is kept.
func (e *Server) Fail(why error) { e.logger.fail(why) }

// Working ends when the server has failed, with the reason as its cause.
func (e *Server) Working() context.Context { return e.working }

// RefuseClients lets no client in this process connect until Redirect.
func (e *Server) RefuseClients() { e.refusing.Store(true) }

// Redirect connects a stopped server's clients in this process to its successor.
func (e *Server) Redirect(to *Server) { e.successor.Store(to) }

// InProcessConn is how a client in this process connects.
func (e *Server) InProcessConn() (net.Conn, error) {
	if successor := e.successor.Load(); successor != nil {
		return successor.InProcessConn()
	}
	if e.refusing.Load() {
		return nil, net.ErrClosed
	}
	return e.server.InProcessConn()
}

// lastingFailures are the words with which nats-server logs that a stream, or all of JetStream, takes no more
// writes until the next start. It has no other way to tell of that at once.
var lastingFailures = []string{"ritical write error", "will be DISABLED", "disabling JetStream"}

// failureIn returns why the server must be replaced, if a line of its log says so.
func failureIn(format string, values []any) error {
	if !slices.ContainsFunc(lastingFailures, func(words string) bool { return strings.Contains(format, words) }) {
		return nil
	}
	for _, value := range values {
		if err, isError := value.(error); isError {
			if errno, found := errors.AsType[syscall.Errno](err); found {
				err = errno // the path would only confuse
			}
			return phrase.New("stall.write_failed").Because(err)
		}
	}
	return phrase.New("stall.store_disabled")
}
