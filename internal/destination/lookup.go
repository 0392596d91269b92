package destination

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// prepareLookup renders the question whether a step's write is already there.
func prepareLookup(write *Request, step *config.Step) (*Request, error) {
	to, lookup := write.To, step.Lookup
	r := newRequest(to, write.scope, cmp.Or(lookup.Success, step.Success))
	r.Method, r.Lookup, r.lookup, r.reads, r.write = lookup.Method, true, lookup, true, write
	r.askAfresh()
	headers := maps.Clone(step.Headers)
	maps.DeleteFunc(headers, func(name string, _ *expr.Template) bool { return onlyForTheWrite(to, name) })
	return r.checked(inField("lookup", r.fillLookup(lookup, headers)))
}

// askAfresh asks caches to pass the request on.
func (r *Request) askAfresh() {
	r.Header.Set("Cache-Control", "no-cache, no-store")
	r.Header.Set("Pragma", "no-cache") // for a cache that knows only HTTP/1.0
}

// onlyForTheWrite picks the step's headers that its lookup must not repeat.
func onlyForTheWrite(to *config.Destination, header string) bool {
	header = strings.ToLower(header)
	return header == "content-type" || strings.Contains(header, "idempotency") ||
		to.Idempotency != nil && strings.EqualFold(header, to.Idempotency.Header)
}

// judgeLookup takes nothing for "not found" that the config has not said is one: a wrong guess is a second write.
func (r *Request) judgeLookup(a *answer, after time.Duration) verdict {
	absent := verdict{outcome: run.OK, empty: true, absence: run.Absence{Age: a.age()}}
	if slices.Contains(r.lookup.NotFound, a.status) && !a.throttled() && !r.saysTrouble(a) {
		if !a.inJSON() && a.status != http.StatusNoContent { // a proxy's, or a web server's whose application is down
			absent.absence.Weak = phrase.New("lookup.not_json", "Status", a.status)
		} else if r.later && !a.successful() { // the page before said that there is more
			absent.absence.Weak = phrase.New("lookup.page_missing", "Status", a.status, "Next", r.lookup.Next)
		}
		return absent
	}
	v := r.judge(a, after)
	if v.outcome == run.OK { // perhaps only by `replies`, whose `done` is about writes
		v = r.checkSuccess(a)
	}
	switch {
	case v.outcome == run.Wait || v.outcome == run.Auth:
		return v
	case v.outcome != run.OK || !a.successful():
		return verdict{outcome: run.Retry, why: v.why, after: v.after}
	case !a.isJSON:
		return verdict{outcome: run.Retry, why: but(phrase.New("lookup.needs_json"))}
	}
	found, err := r.lookup.Found.One(a.body, r.scope)
	items, isList := found.([]any)
	if err == nil && !isList {
		err = phrase.New("lookup.not_a_list", "Found", r.lookup.Found)
	}
	if err != nil {
		return verdict{outcome: run.Retry, why: but(err)}
	}
	items = slices.DeleteFunc(slices.Clone(items), isNothing)
	own, err := r.pick(items)
	if own != nil {
		return verdict{outcome: run.OK, result: own}
	}
	if err == nil {
		absent.absence.Next, err = r.NextPath(r.lookup.Next, a.body)
	}
	if err != nil {
		return verdict{outcome: run.Retry, why: but(err), unquoted: true} // the items may be other people's
	}
	absent.absence.Unrecognised = len(items) > 0 && r.lookup.Match == nil
	if sign := signOfMorePages(a); sign != "" && r.lookup.Next == nil {
		absent.absence.Weak = phrase.New("lookup.more_pages", "Sign", sign)
	} else if sign != "" && !r.later && absent.absence.Next == "" && r.nextIsAbsent(a) {
		absent.absence.Weak = phrase.New("lookup.next_absent", "Sign", sign, "Next", r.lookup.Next)
	} else if c := complaintIn(a, true); c != (complaint{}) && r.lookup.Success == nil && r.takesAny2xx() {
		absent.absence.Weak = phrase.New("lookup.complaint").Because(c.sign) // `success: true` may be meant for the write alone
	}
	return absent
}

// pick returns the first item that is the step's own write, or nil. The error is that of an item on which
// `match` could not tell.
func (r *Request) pick(items []any) (own any, undecided error) {
	if len(items) == 0 {
		return nil, nil
	}
	if r.lookup.Match == nil {
		if i := slices.IndexFunc(items, fingerprintOf(r, r.write).fits); i >= 0 {
			return items[i], nil
		}
		return nil, nil
	}
	for _, item := range items {
		matches, err := r.lookup.Match.HoldsStrictly(item, r.scope)
		if matches {
			return item, nil
		}
		undecided = cmp.Or(undecided, inField("match", err))
	}
	return nil, undecided
}

// saysTrouble reports whether `replies` finds in the body that the destination could not look, whatever the status.
func (r *Request) saysTrouble(a *answer) bool {
	rule, _ := r.matchReply(a)
	return rule != nil && rule.When != nil && rule.Outcome != "done" && rule.Outcome != "failed"
}
