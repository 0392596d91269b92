package destination

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const refusedMessage = "but refused the message"

// A verdict is what an answer means.
type verdict struct {
	outcome  pb.Outcome
	why      string // adds to "answered 200 OK"
	unquoted bool   // the body must stay out of the reason
	after    time.Duration
	result   any
	empty    bool // there is no result, not even null
}

var outcomes = map[string]pb.Outcome{
	"done": run.OK, "failed": run.Failed, "retry": run.Retry, "wait": run.Wait, "auth": run.Auth, "unknown": run.Unknown,
}

func (r *Request) classify(a *answer, with Credential, now time.Time) run.Reply {
	judge, subject := r.judge, ""
	if r.Lookup {
		judge, subject = r.judgeLookup, "the lookup "
	}
	v := judge(a, RetryAfter(a.header, now))
	reply := run.Reply{Outcome: v.outcome, Status: a.status, Cost: r.cost(a)}
	if v.outcome == run.OK {
		if !v.empty {
			reply.Result = resultText(hide(v.result, with.secrets()), a.isJSON)
		}
		return reply
	}
	if v.outcome == run.Wait || v.outcome == run.Retry {
		reply.RetryAfter = min(v.after, r.To.MaxWait.Duration)
	}
	reason := subject + a.reason(v.why)
	if !v.unquoted && a.status/100 != 3 { // a redirect's page quotes a URL
		reason += excerpt(a.body, append([]string{r.URL}, with.secrets()...))
	}
	reply.Reason = phrase.Verbatim(reason)
	return reply
}

// judge asks the config's `replies` first, then the status and the kind, then `success`.
func (r *Request) judge(a *answer, after time.Duration) verdict {
	v := verdict{outcome: byStatus(a.status, after > 0, r.keyed), after: after}
	if a.status/100 == 3 {
		v.why = "a redirect, which is not followed"
	}
	if read := kinds[r.To.Type].read; read != nil {
		v = read(a, v)
	}
	rule, broken := r.matchReply(a)
	if rule != nil {
		v.outcome, v.why = outcomes[rule.Outcome], "which `replies` takes for "+rule.Outcome
	} else if v.outcome == run.OK {
		v = r.checkSuccess(a)
	}
	switch {
	case v.outcome != run.OK:
		return v
	case broken != nil: // the rule that could not be read might have said otherwise
		return verdict{outcome: run.Unknown, why: "but `replies` cannot read the reply: " + broken.Error()}
	case a.unread != nil && r.reads:
		return unreadable(a.unread)
	case r.schema != nil:
		return r.completion(a)
	}
	return verdict{outcome: run.OK, result: a.body, empty: a.unread != nil}
}

// unreadable ends a read whose reply is missing: going on would hand null to the write that follows.
func unreadable(cause error) verdict {
	if errors.Is(cause, errTooLarge) {
		return verdict{outcome: run.Failed, why: "but " + cause.Error() + "; ask for less at a time"}
	}
	return verdict{outcome: run.Unknown, why: "but " + cause.Error()}
}

// byStatus is the outcome table.
func byStatus(status int, asksToWait, keyed bool) pb.Outcome {
	switch {
	case status/100 == 2:
		return run.OK
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable && asksToWait:
		return run.Wait
	case status == http.StatusRequestTimeout, status == http.StatusTooEarly, status == http.StatusServiceUnavailable:
		return run.Retry
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return run.Auth
	case status == http.StatusConflict && keyed: // an earlier attempt may still be at work
		return run.Unknown
	case status/100 == 4:
		return run.Failed
	}
	return run.Unknown
}

// matchReply returns the first rule that matches, and the error of any before it that could not tell.
func (r *Request) matchReply(a *answer) (_ *config.Reply, broken error) {
	for i, rule := range r.To.Replies {
		matches := rule.Status == 0 || rule.Status == a.status
		if matches && rule.When != nil {
			var err error
			if matches, err = a.holds(rule.When, r.scope); err != nil {
				broken = err
			}
		}
		if matches {
			return &r.To.Replies[i], broken
		}
	}
	return nil, broken
}

// checkSuccess takes only JSON for a refusal. An empty reply or a page says nothing of what was written.
func (r *Request) checkSuccess(a *answer) verdict {
	if r.success == nil {
		return verdict{outcome: run.OK}
	}
	switch holds, err := a.holds(r.success, r.scope); {
	case holds:
		return verdict{outcome: run.OK}
	case a.unread == nil && !a.isJSON:
		return verdict{outcome: run.Unknown, why: "but `success` cannot read the reply: it is not JSON"}
	case err != nil:
		return verdict{outcome: run.Unknown, why: "but `success` cannot read the reply: " + err.Error()}
	}
	return verdict{outcome: run.Failed, why: fmt.Sprintf("but `%s` does not hold", r.success)}
}

// cost is 0 where the reply names no amount, as an error's does not.
func (r *Request) cost(a *answer) float64 {
	if r.To.Cost.FromReply == nil {
		return 0
	}
	value, _ := r.To.Cost.FromReply.One(a.body, r.scope)
	amount, err := strconv.ParseFloat(strings.TrimSpace(expr.Text(value)), 64)
	if err != nil || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0
	}
	return max(amount, 0)
}
