package simulation

import (
	"context"
	"net/url"
	"path"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
)

// A write is one step of one order. Steps call /{step}/{order}.
type write struct{ step, order string }

// A fate is what the remote does with one request.
type fate struct {
	reply run.Reply
	// hangs withholds the reply until the caller gives up.
	hangs bool
	// commits is whether a write takes effect, after lag.
	commits bool
	lag     time.Duration
}

var (
	works       = fate{reply: run.Reply{Outcome: run.OK, Result: `{"id":1}`}, commits: true}
	unavailable = fate{reply: run.Reply{Outcome: run.Retry, Status: 503, Reason: phrase.Verbatim("503")}}
	unreachable = fate{reply: run.Reply{Outcome: run.Retry, Reason: phrase.Verbatim("connection refused")}}
	throttles   = fate{reply: run.Reply{Outcome: run.Wait, Status: 429, Reason: phrase.Verbatim("429")}}
	refuses     = fate{reply: run.Reply{Outcome: run.Failed, Status: 400, Reason: phrase.Verbatim("400")}}
	forbids     = fate{reply: run.Reply{Outcome: run.Auth, Status: 401, Reason: phrase.Verbatim("401")}}
	resets      = fate{reply: run.Reply{Outcome: run.Unknown, Reason: phrase.Verbatim("reset")}, commits: true}
	hangs       = fate{reply: run.Reply{Outcome: run.Unknown, Reason: phrase.Verbatim("timeout")}, hangs: true}
)

func commitsAndHangs(lag time.Duration) fate {
	return fate{reply: hangs.reply, hangs: true, commits: true, lag: lag}
}

func resetsAndCommits(lag time.Duration) fate {
	return fate{reply: resets.reply, commits: true, lag: lag}
}

// remote plays every destination.
type remote struct {
	world *world
	// decide picks each request's fate; without it everything works.
	decide func(*destination.Request, write) fate

	mu             sync.Mutex
	writes         map[write]int
	keys           map[string]bool
	calls          []time.Time
	failedCalls    int
	inFlight, peak int
}

func (r *remote) serve(ctx context.Context, request *destination.Request) run.Reply {
	address, _ := url.Parse(request.Preview().URL)
	w, f := write{path.Base(path.Dir(address.Path)), path.Base(address.Path)}, works
	if r.decide != nil {
		f = r.decide(request, w)
	}
	defer r.enter(f)()
	found := r.written(w) > 0
	if commit := func() { r.commit(w, request.Preview().Header.Get("Idempotency-Key")) }; f.commits && !request.Lookup {
		if f.lag == 0 {
			commit()
		} else {
			r.world.running.Go(func() { time.Sleep(f.lag); commit() })
		}
	}
	if time.Sleep(r.world.dice.upTo(100 * time.Millisecond)); f.hangs {
		<-ctx.Done()
	}
	if request.Lookup && !found {
		f.reply.Result = ""
	}
	return f.reply
}

func (r *remote) enter(f fate) (leave func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, time.Now())
	if f.reply.Outcome != run.OK {
		r.failedCalls++
	}
	r.inFlight++
	r.peak = max(r.peak, r.inFlight)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.inFlight--
	}
}

func (r *remote) commit(w write, key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if key == "" || !r.keys[key] {
		r.keys[key] = true
		r.writes[w]++
	}
}

func (r *remote) written(w write) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.writes[w]
}

func (r *remote) callCount() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.calls)
}
