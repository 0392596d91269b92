package httpapi

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// prepareLookup renders the question whether a step's write is already there.
func prepareLookup(call destination.Call, step *config.Step) (destination.Query, error) {
	write := call.(*Call)
	to, lookup := write.To, step.Lookup
	r := NewCall(to, write.scope, cmp.Or(lookup.Success, step.Success))
	r.Method, r.lookup, r.Reads, r.write = lookup.Method, lookup, true, write
	r.askAfresh()
	if err := r.fillLookup(lookup, headersForReading(to, step)); err != nil {
		return nil, err
	}
	return r, r.trySigning()
}

// askAfresh asks caches to pass the request on.
func (r *Call) askAfresh() {
	r.Header.Set("Cache-Control", "no-cache, no-store")
	r.Header.Set("Pragma", "no-cache") // for a cache that knows only HTTP/1.0
}

// headersForReading gives the step's headers that its lookup and its `before` send too.
func headersForReading(to *config.Destination, step *config.Step) map[string]*expr.Template {
	headers := maps.Clone(step.Headers)
	maps.DeleteFunc(headers, func(name string, _ *expr.Template) bool { return onlyForTheWrite(to, name) })
	return headers
}

// onlyForTheWrite picks the step's headers that its lookup must not repeat.
func onlyForTheWrite(to *config.Destination, header string) bool {
	header = strings.ToLower(header)
	return header == "content-type" || strings.Contains(header, "idempotency") ||
		to.Idempotency != nil && strings.EqualFold(header, to.Idempotency.Header)
}

// judgeLookup takes nothing for "not found" that the config has not said is one: a wrong guess is a second write.
func (r *Call) judgeLookup(res *Response, after time.Duration) Meaning {
	absent := Meaning{Outcome: run.OK, empty: true, absence: run.Absence{Age: res.age()}}
	if slices.Contains(r.lookup.NotFound, res.Status) && !res.Throttled() && !r.couldNotLook(res) {
		if !res.inJSON() && res.Status != http.StatusNoContent { // a proxy's, or a web server's whose application is down
			absent.absence.Weak = phrase.New("lookup.not_json", "Status", res.Status)
		} else if r.later && !res.Successful() { // the page before said that there is more
			absent.absence.Weak = phrase.New("lookup.page_missing", "Status", res.Status, "Next", r.lookup.Next)
		}
		return absent
	}
	m := r.judge(res, after)
	if m.Outcome == run.OK { // perhaps only by `replies`, whose `done` is about writes
		m = r.checkSuccess(res)
	}
	switch {
	case m.Outcome == run.Wait || m.Outcome == run.Auth:
		return m
	case m.Outcome != run.OK || !res.Successful():
		return Meaning{Outcome: run.Retry, Why: m.Why, After: m.After}
	case !res.IsJSON:
		return Meaning{Outcome: run.Retry, Why: but(phrase.New("lookup.needs_json"))}
	}
	found, err := r.lookup.Found.One(res.Body, r.pageScope())
	items, isList := found.([]any)
	if err == nil && !isList {
		err = phrase.New("lookup.not_a_list", "Found", r.lookup.Found)
	}
	if err != nil {
		return Meaning{Outcome: run.Retry, Why: but(err)}
	}
	items = slices.DeleteFunc(slices.Clone(items), isNothing)
	own, err := r.pick(items)
	if own != nil {
		return Meaning{Outcome: run.OK, Result: own}
	}
	if err == nil {
		absent.absence.Next, err = r.NextPath(r.lookup.Next, res.Body)
	}
	if err != nil {
		return Meaning{Outcome: run.Retry, Why: but(err), Unquoted: true} // the items may be other people's
	}
	absent.absence.Unrecognised = len(items) > 0 && r.lookup.Match == nil
	if sign := signOfMorePages(res); sign != "" && r.lookup.Next == nil {
		absent.absence.Weak = phrase.New("lookup.more_pages", "Sign", sign)
	} else if sign != "" && !r.later && absent.absence.Next == "" && r.nextIsAbsent(res) {
		absent.absence.Weak = phrase.New("lookup.next_absent", "Sign", sign, "Next", r.lookup.Next)
	} else if c := errorSignIn(res.Body, true); c != (errorSign{}) && r.lookup.Success == nil && r.takesAny2xx() {
		absent.absence.Weak = phrase.New("lookup.complaint").Because(c.why) // `success: true` may be meant for the write alone
	}
	return absent
}

// pick returns the first item that is the step's own write, or nil. The error is that of an item on which
// `match` could not tell.
func (r *Call) pick(items []any) (own any, undecided error) {
	if len(items) == 0 {
		return nil, nil
	}
	if r.lookup.Match == nil {
		if i := slices.IndexFunc(items, fingerprintOf(r, r.write).fits); i >= 0 {
			return items[i], nil
		}
		return nil, nil
	}
	scope := r.pageScope()
	for _, item := range items {
		matches, err := r.lookup.Match.HoldsStrictly(item, scope)
		if matches {
			return item, nil
		}
		undecided = cmp.Or(undecided, destination.InField("match", err))
	}
	return nil, undecided
}

// couldNotLook reports whether `replies` finds in the body that the destination could not look, whatever the status.
func (r *Call) couldNotLook(res *Response) bool {
	rule, _ := r.matchReply(res)
	return rule != nil && rule.When != nil && rule.Outcome != "done" && rule.Outcome != "failed"
}
