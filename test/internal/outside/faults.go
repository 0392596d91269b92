package outside

import (
	"net/http"
	"slices"
	"time"
)

// A Fault handles one call in place of the stand-in.
type Fault func(*Exchange) Reply

// An Exchange is a call that has not been served yet.
type Exchange struct {
	server *Server
	handle Handler
	call   Call
}

// Serve does what the call asks for. It is also the Fault that does no harm.
func Serve(x *Exchange) (reply Reply) {
	x.server.Do(func() { reply = x.handle(x.call) })
	return reply
}

// NextWrite queues a fault for each of the next writes.
func (s *Server) NextWrite(faults ...Fault) { s.queue(write, faults) }

// NextRead queues a fault for each of the next reads.
func (s *Server) NextRead(faults ...Fault) { s.queue(read, faults) }

// SetDown makes every call get a 503, or ends that.
func (s *Server) SetDown(down bool) { s.Do(func() { s.down = down }) }

// FaultsLeft counts the faults that no call has met yet.
func (s *Server) FaultsLeft() (n int) {
	s.Do(func() { n = len(s.faults[read]) + len(s.faults[write]) })
	return n
}

func (s *Server) queue(k kind, faults []Fault) {
	s.Do(func() { s.faults[k] = append(s.faults[k], faults...) })
}

func (s *Server) takeFault(k kind) Fault {
	fault := Fault(Serve)
	s.Do(func() {
		if s.down {
			fault = Answer(JSON(http.StatusServiceUnavailable, Object{}))
		} else if queued := s.faults[k]; len(queued) > 0 {
			fault, s.faults[k] = queued[0], queued[1:]
		}
	})
	return fault
}

// LoseRequest breaks the connection, and does nothing.
func LoseRequest(*Exchange) Reply { panic(http.ErrAbortHandler) }

// LoseReply does the work, and then breaks the connection.
func LoseReply(x *Exchange) Reply {
	Serve(x)
	return LoseRequest(x)
}

// Throttle says, in the service's way, that calls come too fast.
func Throttle(x *Exchange) Reply { return x.server.throttled }

// ExpireToken ends every token just before the call is served.
func ExpireToken(x *Exchange) Reply {
	x.server.ExpireTokens()
	return Serve(x)
}

// Answer gives this reply, and does nothing.
func Answer(reply Reply) Fault { return func(*Exchange) Reply { return reply } }

// A slowCall is one that the service is still working on.
type slowCall struct {
	*Exchange
	due time.Time
}

// Slow never answers, and does the work this long after the call arrived. A retry that comes sooner overlaps it.
func Slow(work time.Duration) Fault {
	return func(x *Exchange) Reply {
		s := x.server
		s.Do(func() { s.slow = append(s.slow, &slowCall{x, x.call.Arrived.Add(work)}) })
		<-x.call.Context().Done()
		return LoseRequest(x)
	}
}

// Working reports whether a slow call has yet to end.
func (s *Server) Working() (working bool) {
	s.Do(func() { working = len(s.slow) > 0 })
	return working
}

// FinishSlowCalls ends the slow calls now, sooner than they were due.
func (s *Server) FinishSlowCalls() {
	s.Do(func() {
		for _, c := range s.slow {
			c.due = time.Now()
		}
	})
}

// finishDueCalls runs before anything looks at the stand-in. A timer could fire late on a busy machine,
// and make the service slower than the test said.
func (s *Server) finishDueCalls() {
	for {
		i := slices.IndexFunc(s.slow, func(c *slowCall) bool { return !time.Now().Before(c.due) })
		if i < 0 {
			return
		}
		finished := s.slow[i]
		s.slow = slices.Delete(s.slow, i, i+1)
		s.finishing = finished.due
		finished.handle(finished.call)
		s.finishing = time.Time{}
	}
}

// now is the time at which the running handler does its work.
func (s *Server) now() time.Time {
	if !s.finishing.IsZero() {
		return s.finishing
	}
	return time.Now()
}

// SetLag makes lists and searches miss what was written less than this long ago, where the service may do so.
func (s *Server) SetLag(lag time.Duration) { s.Do(func() { s.lag = lag }) }

func (s *Server) listed(written time.Time) bool { return time.Since(written) >= s.lag }
