package destination

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// quick503 is how soon a 503 must come to be the destination's own refusal, and not a proxy's that gave up on it.
const quick503 = time.Second

var refusedMessage = phrase.New("reply.refused_message")

// A verdict is what an answer means.
type verdict struct {
	outcome  pb.Outcome
	why      phrase.Phrase // adds to "answered 200 OK"
	unquoted bool          // the body must stay out of the reason
	after    time.Duration
	result   any
	empty    bool // there is no result, not even null
	absence  run.Absence
}

var outcomes = map[string]pb.Outcome{
	"done": run.OK, "failed": run.Failed, "retry": run.Retry, "wait": run.Wait, "auth": run.Auth, "unknown": run.Unknown,
}

func (r *Request) classify(a *answer, with Credential, now time.Time) run.Reply {
	judge := r.judge
	if r.Lookup {
		judge = r.judgeLookup
	}
	v := judge(a, RetryAfter(a.header, now))
	reply := run.Reply{
		Outcome: v.outcome, Status: a.status, Cost: r.cost(a), Absence: v.absence,
		Unavailable: a.status == http.StatusServiceUnavailable,
	}
	if v.outcome == run.OK {
		if !v.empty {
			reply.Result = expr.Encode(hide(v.result, with.secrets()))
		}
		return reply
	}
	if v.outcome == run.Wait || v.outcome == run.Retry {
		reply.RetryAfter = min(v.after, r.To.MaxWait.Duration)
	}
	var quoted any
	if !v.unquoted && a.status/100 != 3 { // a redirect's page quotes a URL
		quoted = a.body
	}
	if reply.Reason = a.reason(v.why, quoted, append([]string{r.URL}, with.secrets()...)); r.Lookup {
		reply.Reason = phrase.New("reply.of_lookup").Because(reply.Reason)
	}
	return reply
}

// judge asks the config's `replies` first, then the status and the kind, then `success`.
func (r *Request) judge(a *answer, after time.Duration) verdict {
	v := r.judgeStatus(a, after)
	if read := kinds[r.To.Type].read; read != nil {
		v = read(a, v)
	}
	rule, broken := r.matchReply(a)
	if rule != nil {
		v.outcome, v.why = outcomes[rule.Outcome], phrase.New("reply.by_rule", "Outcome", rule.Outcome)
	} else if v.outcome == run.OK {
		v = r.checkSuccess(a)
	}
	switch {
	case v.outcome != run.OK:
		return v
	case broken != nil: // the rule that could not be read might have said otherwise
		return verdict{outcome: run.Unknown, why: phrase.New("reply.unreadable_to", "Key", "replies").Because(broken)}
	case a.unread != nil && r.reads:
		return unreadable(a.unread)
	case a.size > maxResult && r.reads && !r.Lookup:
		return unreadable(sizeError(maxResult))
	case r.schema != nil:
		return r.completion(a)
	}
	saidNothing := a.body == nil && (!r.reads || !a.isJSON) // to a read, null is an answer
	return verdict{outcome: run.OK, result: a.body, empty: saidNothing || a.size > maxResult}
}

// judgeStatus is byStatus, with what the rest of the answer says about a status that can mean two things.
func (r *Request) judgeStatus(a *answer, after time.Duration) verdict {
	v := verdict{outcome: byStatus(a.status, after > 0, r.keyed), after: after}
	switch {
	case a.status/100 == 3:
		v.why = phrase.New("reply.redirect")
	case a.throttled():
		v.outcome = run.Wait
	case a.status == http.StatusServiceUnavailable && !r.reads && !a.asksToRetry() && (!a.inJSON() || a.took > quick503):
		v.outcome, v.why = run.Unknown, phrase.New("reply.proxy_503")
	}
	return v
}

// unreadable ends a read whose reply is missing: going on would hand null to the write that follows.
func unreadable(cause error) verdict {
	if _, large := errors.AsType[sizeError](cause); large {
		return verdict{outcome: run.Failed, why: phrase.New("reply.ask_for_less").Because(cause), unquoted: true}
	}
	return verdict{outcome: run.Unknown, why: but(cause)}
}

func but(cause error) phrase.Phrase { return phrase.New("reply.but").Because(cause) }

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

// checkSuccess judges a 2xx. Only `false`, over JSON, is a refusal: anything less says nothing of what was written,
// and a replay of a refusal would write again.
func (r *Request) checkSuccess(a *answer) verdict {
	switch {
	case r.takesAny2xx():
		return verdict{outcome: run.OK}
	case a.unread != nil && r.reads:
		return unreadable(a.unread)
	case a.unread != nil:
		return verdict{outcome: run.Unknown, why: but(a.unread)}
	case r.success == nil:
		if c := complaintIn(a, r.reads); c != (complaint{}) {
			return verdict{outcome: c.outcome, why: phrase.New("reply.complaint").Because(c.sign)}
		}
		return verdict{outcome: run.OK}
	}
	unreadable := phrase.New("reply.unreadable_to", "Key", "success")
	switch truth, err := r.success.Truth(a.body, r.scope); {
	case truth == expr.True:
		return verdict{outcome: run.OK}
	case !a.isJSON:
		return verdict{outcome: run.Unknown, why: unreadable.Because(phrase.New("reply.not_json"))}
	case err != nil:
		return verdict{outcome: run.Unknown, why: unreadable.Because(err)}
	case truth == expr.Neither:
		return verdict{outcome: run.Unknown, why: phrase.New("reply.success_neither", "Success", r.success)}
	}
	// `.success == true` is false over {"Success": true}.
	if _, err := r.success.HoldsStrictly(a.body, r.scope); err != nil && (affirms(a.body) || readsMisspelt(r.success, a.body)) {
		return verdict{outcome: run.Unknown, why: unreadable.Because(err)}
	}
	return verdict{outcome: run.Failed, why: phrase.New("reply.success_false", "Success", r.success)}
}

func (r *Request) takesAny2xx() bool { return r.success != nil && r.success.Canonical() == "true" }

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
