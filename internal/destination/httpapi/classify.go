package httpapi

import (
	"errors"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// quick503 is how soon a 503 must come to be the destination's own refusal, and not a proxy's that gave up on it.
const quick503 = time.Second

// A Meaning is what a Response says of its call.
type Meaning struct {
	Outcome pb.Outcome
	// Why adds to "answered 200 OK".
	Why phrase.Phrase
	// Unquoted keeps the body out of the reason.
	Unquoted bool
	// After is the delay that the response asks for.
	After  time.Duration
	Result any

	empty             bool // there is no result, not even null
	absence           run.Absence
	exists, maybeAuth bool
}

var outcomes = map[string]pb.Outcome{
	"done": run.OK, "failed": run.Failed, "retry": run.Retry, "wait": run.Wait, "auth": run.Auth, "unknown": run.Unknown,
}

// Classify says what a response to the call means.
func (r *Call) Classify(res *Response, with destination.Credential, now time.Time) run.Reply {
	r.rewrite(res)
	judge := r.judge
	if r.isLookup() {
		judge = r.judgeLookup
	}
	m := judge(res, RetryAfter(res.Header, now))
	reply := run.Reply{
		Outcome: m.Outcome, Status: res.Status, Cost: r.cost(res), Absence: m.absence, Exists: m.exists, MaybeAuth: m.maybeAuth,
		Unavailable: res.Status == http.StatusServiceUnavailable,
	}
	if m.Outcome == run.OK {
		if !m.empty {
			reply.Result = expr.Encode(mask.WithoutSecrets(with.Secrets(), m.Result))
		}
		return reply
	}
	if m.Outcome == run.Wait || m.Outcome == run.Retry {
		reply.RetryAfter = min(m.After, r.To.MaxWait.Duration)
	}
	var quoted any
	if !m.Unquoted && res.Status/100 != 3 { // a redirect's page quotes a URL
		quoted = res.Body
	}
	secrets := append([]string{r.URL, r.signature}, with.Secrets()...)
	reply.Refusal = expr.Text(mask.WithoutSecrets(secrets, quoted))
	if reply.Reason = res.Reason(m.Why, quoted, secrets); r.isLookup() {
		reply.Reason = phrase.New("reply.of_lookup").Because(reply.Reason)
	}
	return reply
}

// judge asks the config's `replies` first, then the status and the driver, then `success`.
func (r *Call) judge(res *Response, after time.Duration) Meaning {
	m := r.judgeStatus(res, after)
	if r.Interpret != nil {
		m = r.Interpret(res, m)
	}
	rule, broken := r.matchReply(res)
	if rule != nil {
		m = r.byRule(rule, m)
	} else if m.Outcome == run.OK && !r.findsGone(res) {
		m = r.checkSuccess(res)
	}
	if m.Outcome != run.OK {
		return m
	}
	taken := r.takeResult(res, broken)
	taken.exists = m.exists && taken.Outcome == run.OK
	return taken
}

// takeResult is for a response that was judged a success. broken is the error of a rule of `replies`, if one has failed.
func (r *Call) takeResult(res *Response, broken error) Meaning {
	switch {
	case broken != nil: // the rule that could not be read might have said otherwise
		return Meaning{Outcome: run.Unknown, Why: phrase.New("reply.unreadable_to", "Key", "replies").Because(broken)}
	case res.Unread != nil && r.Reads:
		return unreadable(res.Unread)
	case res.size > maxResult && r.Reads && !r.isLookup() && r.replyLimit == 0:
		return unreadable(sizeError(maxResult))
	case r.Extract != nil:
		return r.Extract(res)
	case r.result != nil:
		return r.unwrap(res)
	}
	saidNothing := res.Body == nil && (!r.Reads || !res.IsJSON) // to a read, null is an answer
	return Meaning{Outcome: run.OK, Result: res.Body, empty: saidNothing || res.size > maxResult}
}

// byRule gives a response the outcome that one of `replies` names.
func (r *Call) byRule(rule *config.Reply, m Meaning) Meaning {
	m.Outcome, m.Why = outcomes[rule.Outcome], phrase.New("reply.by_rule", "Outcome", rule.Outcome)
	m.exists = rule.Outcome == "exists"
	switch {
	case m.exists && r.takesRepeat:
		m.Outcome = run.OK
	case m.exists: // unless the lookup then finds it
		m.Outcome = run.Unknown
	case rule.Outcome == "maybe_auth" && (r.Reads || r.isLookup()):
		m.Outcome = run.Auth
	case rule.Outcome == "maybe_auth":
		m.Outcome, m.maybeAuth = run.Unknown, true
	}
	return m
}

// rewrite applies the destination's `rewrite`. A reply on which that fails cannot be read.
func (r *Call) rewrite(res *Response) {
	if r.To.Rewrite == nil || !res.IsJSON || res.Unread != nil {
		return
	}
	if body, err := r.To.Rewrite.One(res.Body, r.scope); err != nil {
		res.Unread = destination.InField("rewrite", err)
	} else {
		res.Body = body
	}
}

// unwrap applies `result` to a success. A write has happened even if that finds nothing; a read is made again.
func (r *Call) unwrap(res *Response) Meaning {
	result, err := r.result.One(res.Body, r.scope)
	if result == nil && r.Reads {
		return Meaning{Outcome: run.Retry, Why: but(phrase.Join(phrase.New("connector.no_result"), err))}
	}
	return Meaning{Outcome: run.OK, Result: result, empty: result == nil || res.size > maxResult}
}

// judgeStatus is ByStatus, with what the rest of the response says about a status that can mean two things.
func (r *Call) judgeStatus(res *Response, after time.Duration) Meaning {
	m := Meaning{Outcome: ByStatus(res.Status, after > 0, r.keyed), After: after}
	switch {
	case res.Status/100 == 3:
		m.Why = phrase.New("reply.redirect")
	case r.findsGone(res) && res.inJSON():
		m.Outcome = run.OK
	case r.findsGone(res):
		m.Outcome, m.Why = run.Unknown, phrase.New("reply.proxy_404")
	case res.Throttled():
		m.Outcome = run.Wait
	case res.Status == http.StatusServiceUnavailable && !r.Reads && !res.asksToRetry() && (!res.inJSON() || res.took > quick503):
		m.Outcome, m.Why = run.Unknown, phrase.New("reply.proxy_503")
	}
	return m
}

func (r *Call) findsGone(res *Response) bool { return r.removes && res.Status == http.StatusNotFound }

// unreadable ends a read whose reply is missing: going on would hand null to the write that follows.
func unreadable(cause error) Meaning {
	if _, large := errors.AsType[sizeError](cause); large {
		return Meaning{Outcome: run.Failed, Why: phrase.New("reply.ask_for_less").Because(cause), Unquoted: true}
	}
	return Meaning{Outcome: run.Unknown, Why: but(cause)}
}

func but(cause error) phrase.Phrase { return phrase.New("reply.but").Because(cause) }

// ByStatus is the outcome table.
func ByStatus(status int, asksToWait, keyed bool) pb.Outcome {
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
func (r *Call) matchReply(res *Response) (_ *config.Reply, broken error) {
	rules := r.To.Replies
	if r.replies != nil {
		rules = slices.Concat(r.replies, rules)
	}
	for i, rule := range rules {
		matches := rule.Status == 0 || rule.Status == res.Status
		if matches && rule.When != nil {
			var err error
			if matches, err = res.holds(rule.When, r.scope); err != nil {
				broken = err
			}
		}
		if matches {
			return &rules[i], broken
		}
	}
	return nil, broken
}

// checkSuccess judges a 2xx. Only `false`, over JSON, is a refusal: anything less says nothing of what was written,
// and a replay of a refusal would write again.
func (r *Call) checkSuccess(res *Response) Meaning {
	switch {
	case r.takesAny2xx():
		return Meaning{Outcome: run.OK}
	case res.Unread != nil && r.Reads:
		return unreadable(res.Unread)
	case res.Unread != nil:
		return Meaning{Outcome: run.Unknown, Why: but(res.Unread)}
	case r.success == nil:
		if c := errorSignIn(res.Body, r.Reads); c != (errorSign{}) {
			return Meaning{Outcome: c.outcome, Why: phrase.New("reply.complaint").Because(c.why)}
		}
		return Meaning{Outcome: run.OK}
	}
	unreadable := phrase.New("reply.unreadable_to", "Key", "success")
	switch truth, err := r.success.Truth(res.Body, r.scope); {
	case truth == expr.True:
		return Meaning{Outcome: run.OK}
	case !res.IsJSON:
		return Meaning{Outcome: run.Unknown, Why: unreadable.Because(phrase.New("reply.not_json"))}
	case err != nil:
		return Meaning{Outcome: run.Unknown, Why: unreadable.Because(err)}
	case truth == expr.Neither:
		return Meaning{Outcome: run.Unknown, Why: phrase.New("reply.success_neither", "Success", r.success)}
	}
	// `.success == true` is false over {"Success": true}.
	if _, err := r.success.HoldsStrictly(res.Body, r.scope); err != nil && (affirms(res.Body) || readsMisspelt(r.success, res.Body)) {
		return Meaning{Outcome: run.Unknown, Why: unreadable.Because(err)}
	}
	if r.To.Connector != nil { // its jq would mean nothing to the reader, who did not write it
		return Meaning{Outcome: run.Failed, Why: phrase.New("reply.with_error")}
	}
	return Meaning{Outcome: run.Failed, Why: phrase.New("reply.success_false", "Success", r.success)}
}

func (r *Call) takesAny2xx() bool { return r.success != nil && r.success.Canonical() == "true" }

// cost is 0 where the reply names no amount, as an error's does not.
func (r *Call) cost(res *Response) float64 {
	if r.To.Cost.FromReply == nil {
		return 0
	}
	value, _ := r.To.Cost.FromReply.One(res.Body, r.scope)
	amount, err := strconv.ParseFloat(strings.TrimSpace(expr.Text(value)), 64)
	if err != nil || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return 0
	}
	return max(amount, 0)
}
