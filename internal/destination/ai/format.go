package ai

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"sync"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// A responseFormat is a way to ask a model for JSON. An endpoint that refuses one is asked in the next.
type responseFormat int

const (
	jsonSchema responseFormat = iota
	jsonObject
	promptOnly
)

func (q *question) payload(format responseFormat) map[string]any {
	// Some endpoints ignore response_format. Under json_object, others demand the word "json" in the prompt.
	system := q.prompt + "\n\nAnswer with one json object and nothing else. It must fit this JSON Schema:\n" + expr.Encode(q.schema)
	body := map[string]any{"model": q.model, "messages": []any{
		map[string]any{"role": "system", "content": system},
		map[string]any{"role": "user", "content": q.input},
	}}
	switch format {
	case jsonSchema:
		body["response_format"] = map[string]any{"type": "json_schema", "json_schema": map[string]any{
			"name": "result", "strict": isStrict(q.schema), "schema": q.schema,
		}}
	case jsonObject:
		body["response_format"] = map[string]any{"type": "json_object"}
	}
	return body
}

// A formatKey includes the schema, since an endpoint may take one and refuse another.
type formatKey [sha256.Size]byte

// bestFormats remembers what endpoints have refused, so that a process pays for a refusal once and not for each order.
var bestFormats sync.Map // of formatKey to responseFormat

// Send makes one call. After a refusal of its format it leaves the next to the caller, whose gate counts each.
func (q *question) Send(ctx context.Context, c *destination.Client, _ destination.Credential) run.Reply {
	key := formatKey(sha256.Sum256(fmt.Appendf(nil, "%q %q %s", q.URL, q.model, expr.Encode(q.schema))))
	best, _ := bestFormats.LoadOrStore(key, jsonSchema)
	r, format := *q.Call, best.(responseFormat)
	if format != jsonSchema {
		r.Body = []byte(expr.Encode(q.payload(format)))
	}
	res, lost := r.Exchange(ctx, c, destination.Credential{})
	if lost != nil {
		return lost.Reply(false)
	}
	defer res.Release()
	reply := r.Classify(res, destination.Credential{}, c.Now())
	switch {
	case reply.Outcome == run.Wait && hasNoCredit(res):
		reply.NoCredit, reply.Reason = true, phrase.New("model.no_credit").Because(reply.Reason)
	case reply.Outcome == run.Failed && exceedsLimit(res):
		reply.Reason = phrase.New("model.too_large").Because(reply.Reason)
	case reply.Outcome != run.OK && format != promptOnly && refusesFormat(res):
		bestFormats.CompareAndSwap(key, format, format+1) // another call may have gone further
		reply.Again = true
	}
	return reply
}

var (
	aboutFormat = regexp.MustCompile(`(?i)response[_ ]?format|schema|json[_ ](object|mode)|structured[_ ]output`)
	// Servers differ in the status that they give to a parameter which they do not know.
	formatStatuses = []int{
		http.StatusBadRequest, http.StatusNotFound, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity,
		http.StatusInternalServerError, http.StatusNotImplemented,
	}
)

func refusesFormat(res *httpapi.Response) bool {
	return slices.Contains(formatStatuses, modelStatus(res)) && !missedSchema(res) && aboutFormat.MatchString(modelError(res))
}
