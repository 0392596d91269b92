// Package ai is the `ai` driver, which asks a language model for JSON through a chat completions API.
package ai

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// maxInput keeps one oversized record from running up a bill.
const maxInput = 256 << 10

type options struct {
	Model string `yaml:"model" doc:"The model's name."`
}

// Driver is the type `ai`.
var Driver = &destination.Driver{
	DriverSpec: config.DriverSpec{
		Type: "ai", ReadsOnly: true, IsModel: true, PlainURL: true,
		Timeout: 2 * time.Minute, // a model may reason before it answers
		Keys:    config.Keys{Required: []string{"url", "model"}, Optional: []string{"success", "replies", "token"}},
		StepKeys: config.Keys{
			Required: []string{"prompt", "input", "schema"}, Optional: []string{"success"},
			Hints: map[string]string{"input": "name what the model may read, such as `input: .note`; `input: .` sends the whole record"},
		},
		Unsent:     []string{"success"},
		NewOptions: func() any { return new(options) },
	},
	Prepare: prepare,
	StandIn: destination.StandIn{Reply: func(example any) any {
		return map[string]any{"choices": []any{map[string]any{"message": map[string]any{"content": expr.Encode(example)}}}}
	}},
}

// A question is the destination.Call of an `ai` step. It can be asked in any responseFormat.
type question struct {
	*httpapi.Call
	model, prompt, input string
	// schema is what the model is shown, and is for an object; see asObjectSchema.
	schema    any
	enveloped bool
	// validator is the step's own schema.
	validator *jsonschema.Schema
}

// prepare keeps the record out of the prompt: it goes in a message of its own.
func prepare(to *config.Destination, step *config.Step, scope expr.Scope) (_ destination.Call, err error) {
	input, err := step.Input.OneToSend(scope.Record, scope)
	if err != nil {
		return nil, destination.InField("input", err)
	}
	text := expr.Text(input)
	switch {
	case strings.TrimSpace(text) == "":
		return nil, phrase.New("model.empty_input")
	case len(text) > maxInput:
		return nil, phrase.New("model.large_input", "KiB", maxInput>>10)
	}
	q := &question{Call: httpapi.NewCall(to, scope, step.Success), model: to.Options.(*options).Model, prompt: step.Prompt, input: text}
	if q.validator, err = config.CompileSchema(step.Schema.Value); err != nil {
		return nil, destination.InField("schema", err)
	}
	q.schema, q.enveloped = asObjectSchema(step.Schema.Value)
	q.Reads, q.Interpret, q.Extract = true, interpret, q.completion
	q.SetJSON(q.payload(jsonSchema))
	if to.Token != "" {
		q.Header.Set("Authorization", "Bearer "+destination.OneLine(string(to.Token)))
	}
	return q, q.SetURL(to.URL, "/chat/completions")
}

func interpret(res *httpapi.Response, m httpapi.Meaning) httpapi.Meaning {
	m.After = cmp.Or(httpapi.Delay(res.Header.Get("Retry-After-Ms"), time.Millisecond), m.After)
	switch inner := httpapi.ErrorStatus(res.At("error", "code")); {
	case hasNoCredit(res):
		m.Outcome = run.Wait
	case exceedsLimit(res):
		m.Outcome = run.Failed
	case missedSchema(res):
		m.Outcome, m.Why, m.Unquoted = run.BadOutput, phrase.New("reply.model.missed_schema"), true
	case res.Status == http.StatusConflict:
		m.Outcome = run.Retry
	case res.Successful() && inner != 0:
		m.Outcome, m.Why = httpapi.ByStatus(inner, m.After > 0, false), phrase.New("reply.with_error")
	}
	return m
}

// completion takes the result out of a successful reply. Its reasons do not quote the model, whose
// words may hold personal data in a form that no masking knows.
func (q *question) completion(res *httpapi.Response) httpapi.Meaning {
	choices, _ := res.At("choices").([]any)
	if len(choices) == 0 {
		return httpapi.Meaning{Outcome: run.Retry, Why: phrase.New("reply.model.no_completion")}
	}
	bad := func(why phrase.Phrase) httpapi.Meaning {
		return httpapi.Meaning{Outcome: run.BadOutput, Why: why, Unquoted: true}
	}
	switch finish := expr.At(choices[0], "finish_reason"); {
	case finish == "length":
		return bad(phrase.New("reply.model.cut_off"))
	case finish == "content_filter", expr.Text(expr.At(choices[0], "message", "refusal")) != "":
		return bad(phrase.New("reply.model.refused"))
	}
	output, err := decodeOutput(contentText(expr.At(choices[0], "message", "content")))
	if err != nil {
		return bad(phrase.New("reply.model.unreadable").Because(err))
	}
	if q.enveloped {
		output = outOfEnvelope(output)
	}
	if miss := schemaMiss(q.validator, output); miss != nil {
		return bad(phrase.New("call.output_misses").Because(miss))
	}
	return httpapi.Meaning{Outcome: run.OK, Result: output}
}
