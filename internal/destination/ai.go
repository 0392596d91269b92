package destination

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// maxInput keeps one oversized record from running up a bill.
const maxInput = 256 << 10

// aiStep keeps the record out of the prompt: it goes in a message of its own.
func aiStep(r *Request, step *config.Step) (err error) {
	input := r.scope.Record
	if step.Input != nil {
		if input, err = step.Input.OneToSend(input, r.scope); err != nil {
			return inField("input", err)
		}
	}
	text := expr.Text(input)
	switch {
	case strings.TrimSpace(text) == "":
		return phrase.New("model.empty_input")
	case len(text) > maxInput:
		return phrase.New("model.large_input", "KiB", maxInput>>10)
	}
	if r.schema, err = config.CompileSchema(step.Schema.Value); err != nil {
		return inField("schema", err)
	}
	r.reads = true
	r.question = &question{model: r.To.Model, prompt: step.Prompt, input: text}
	r.question.schema, r.question.enveloped = asObjectSchema(step.Schema.Value)
	r.setJSON(r.question.body(jsonSchema))
	if r.To.Token != "" {
		r.Header.Set("Authorization", "Bearer "+oneLine(string(r.To.Token)))
	}
	return r.aim(r.To.URL, "/chat/completions")
}

func readAI(a *answer, v verdict) verdict {
	v.after = cmp.Or(delay(a.header.Get("Retry-After-Ms"), time.Millisecond), v.after)
	switch inner := errorStatus(a.at("error", "code")); {
	case hasNoCredit(a):
		v.outcome = run.Wait
	case exceedsLimit(a):
		v.outcome = run.Failed
	case missedSchema(a):
		v.outcome, v.why, v.unquoted = run.BadOutput, phrase.New("reply.model.missed_schema"), true
	case a.status == http.StatusConflict:
		v.outcome = run.Retry
	case a.successful() && inner != 0:
		v.outcome, v.why = byStatus(inner, v.after > 0, false), phrase.New("reply.with_error")
	}
	return v
}

// completion takes the result out of a successful reply. Its reasons do not quote the model, whose
// words may hold personal data in a form that no masking knows.
func (r *Request) completion(a *answer) verdict {
	choices, _ := a.at("choices").([]any)
	if len(choices) == 0 {
		return verdict{outcome: run.Retry, why: phrase.New("reply.model.no_completion")}
	}
	bad := func(why phrase.Phrase) verdict { return verdict{outcome: run.BadOutput, why: why, unquoted: true} }
	switch finish := at(choices[0], "finish_reason"); {
	case finish == "length":
		return bad(phrase.New("reply.model.cut_off"))
	case finish == "content_filter", expr.Text(at(choices[0], "message", "refusal")) != "":
		return bad(phrase.New("reply.model.refused"))
	}
	output, err := decodeOutput(contentText(at(choices[0], "message", "content")))
	if err != nil {
		return bad(phrase.New("reply.model.unreadable").Because(err))
	}
	if r.question.enveloped {
		output = outOfEnvelope(output)
	}
	if miss := schemaMiss(r.schema, output); miss != "" {
		return bad(phrase.New("reply.model.misses", "Miss", miss))
	}
	return verdict{outcome: run.OK, result: output}
}
