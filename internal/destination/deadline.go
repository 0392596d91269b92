package destination

import (
	"context"
	"crypto/tls"
	"net"
	"os"
	"sync/atomic"
	"time"
)

// A deadlineConn checks the deadline before each write. The transport writes on a goroutine of its own, so a
// suspended process could resume, before any timer fires, and send a request that another writer has already retried.
type deadlineConn struct {
	net.Conn
	deadline atomic.Pointer[time.Time] // of the call that is using it
}

func dialWithDeadline(dialer *net.Dialer) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &deadlineConn{Conn: conn}, nil
	}
}

// BindDeadline binds a connection to the deadline of the call that is about to use it.
func BindDeadline(ctx context.Context, conn net.Conn) {
	switch conn := conn.(type) {
	case *tls.Conn:
		BindDeadline(ctx, conn.NetConn())
	case *deadlineConn:
		deadline, _ := ctx.Deadline()
		conn.deadline.Store(&deadline)
	}
}

func (c *deadlineConn) Write(data []byte) (int, error) {
	if deadline := c.deadline.Load(); deadline != nil && !deadline.IsZero() && !time.Now().Before(*deadline) {
		return 0, os.ErrDeadlineExceeded
	}
	return c.Conn.Write(data)
}

// Overdue reports whether ctx has ended. It also reads the clock, since a process that was suspended runs for a
// moment before its timers fire.
func Overdue(ctx context.Context) bool {
	deadline, set := ctx.Deadline()
	return ctx.Err() != nil || set && !time.Now().Before(deadline)
}
