package destination

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/run"
)

// prepareLookup renders the question whether a step's write is already there.
func prepareLookup(to *config.Destination, step *config.Step, scope expr.Scope) (*Request, error) {
	lookup := step.Lookup
	if lookup == nil {
		return nil, errors.New("the step has no `lookup`")
	}
	r := newRequest(to, scope, cmp.Or(lookup.Success, step.Success))
	r.Method, r.Lookup, r.lookup, r.reads = lookup.Method, true, lookup, true
	headers := maps.Clone(step.Headers)
	maps.DeleteFunc(headers, func(name string, _ *expr.Template) bool { return onlyForTheWrite(to, name) })
	return r.checked(inField("lookup", r.fillLookup(lookup, headers)))
}

// onlyForTheWrite picks the step's headers that its lookup must not repeat.
func onlyForTheWrite(to *config.Destination, header string) bool {
	header = strings.ToLower(header)
	return header == "content-type" || strings.Contains(header, "idempotency") ||
		to.Idempotency != nil && strings.EqualFold(header, to.Idempotency.Header)
}

// judgeLookup takes nothing for "not found" that the config has not said is one: a wrong guess is a second write.
func (r *Request) judgeLookup(a *answer, after time.Duration) verdict {
	if slices.Contains(r.lookup.NotFound, a.status) && !r.saysTrouble(a) {
		return verdict{outcome: run.OK, empty: true}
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
	}
	found, err := r.lookup.Found.One(a.body, r.scope)
	switch items, isList := found.([]any); {
	case err != nil:
		return verdict{outcome: run.Retry, why: "but " + err.Error()}
	case !isList || !a.isJSON:
		return verdict{outcome: run.Retry, why: fmt.Sprintf("but `%s` is not a list", r.lookup.Found)}
	case len(items) == 0:
		return verdict{outcome: run.OK, empty: true}
	default:
		return verdict{outcome: run.OK, result: items[0]}
	}
}

// saysTrouble reports whether `replies` finds in the body that the destination could not look, whatever the status.
func (r *Request) saysTrouble(a *answer) bool {
	rule, _ := r.matchReply(a)
	return rule != nil && rule.When != nil && rule.Outcome != "done" && rule.Outcome != "failed"
}
