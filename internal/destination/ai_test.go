package destination

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	aiFields = "model: small, token: sk-hush, cost: .usage.total_tokens * 2"
	aiOrder  = `prompt: Read the order, input: .text, schema: {type: object, additionalProperties: false, required: [kg],
        properties: {kg: {type: integer, minimum: 1}}}`
)

func completed(finish, content string) string {
	return fmt.Sprintf(`{"choices": [{"finish_reason": %q, "message": {"content": %s, "refusal": null}}],
		"usage": {"total_tokens": 21}}`, finish, expr.Encode(content))
}

func TestAIRequest(t *testing.T) {
	s := serve(t, answering(200, completed("stop", `{"kg": 8202522731445525543}`)))
	f := load(t, "type: ai, url: "+s.URL+"/v1/, "+aiFields, aiOrder)

	reply := send(t, f.prepare(t, `{"text": "5 ký cà chua", "phone": "0901234567"}`))

	require.Equal(t, run.Reply{Outcome: run.OK, Status: 200, Result: `{"kg":8202522731445525543}`, Cost: 42}, reply)
	got := s.only(t)
	require.Equal(t, "/v1/chat/completions Bearer sk-hush", got.RequestURI+" "+got.Header.Get("Authorization"))
	require.JSONEq(t, `{"model": "small",
		"messages": [{"role": "system", "content": "Read the order"}, {"role": "user", "content": "5 ký cà chua"}],
		"response_format": {"type": "json_schema", "json_schema": {"name": "result", "strict": true, "schema": {
			"type": "object", "additionalProperties": false, "required": ["kg"],
			"properties": {"kg": {"type": "integer", "minimum": 1}}}}}}`, got.body)

	for want, text := range map[string]any{"is empty": nil, "larger than 256 KiB": strings.Repeat("x", maxInput+1)} {
		_, err := Prepare(f.to, f.step, scopeOf(map[string]any{"text": text}))
		require.ErrorContains(t, err, want)
	}
}

func TestOnlyAClosedSchemaIsSentAsStrict(t *testing.T) {
	for _, open := range []string{
		`{"type": "object", "properties": {"a": {}}, "required": ["a"]}`,
		`{"type": "object", "properties": {"a": {}}, "additionalProperties": false}`,
		`{"properties": {"a": {"items": {"type": "object"}}}, "required": ["a"], "additionalProperties": false}`,
	} {
		require.False(t, isStrict(decode(t, open)), open)
	}
}

func TestAIReplies(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   pb.Outcome
		reason string
	}{
		{200, completed("stop", "```json\n{\"kg\": 5}\n```"), run.OK, ""},
		{200, completed("stop", `{"kg": "chị Lan"}`), run.BadOutput, "`.kg` fails `type`"},
		{200, completed("stop", `{"kg": 0}`), run.BadOutput, "`.kg` fails `minimum`"},
		{200, completed("stop", `{}`), run.BadOutput, "`.` lacks kg"},
		{200, completed("stop", `{"kg": 1e999999999}`), run.BadOutput, "out of range"},
		{200, completed("stop", "Chị Lan muốn 5 ký"), run.BadOutput, "not JSON"},
		{200, completed("stop", ""), run.BadOutput, "empty"},
		{200, completed("length", `{"kg": 5}`), run.BadOutput, "cut off"},
		{200, completed("content_filter", `{"kg": 5}`), run.BadOutput, "refused"},
		{200, `{"choices": [{"message": {"content": null, "refusal": "Not for Lan"}}]}`, run.BadOutput, "refused"},
		{200, `{"error": {"code": 429}}`, run.Wait, "with an error"},
		{200, page, run.Retry, "no completion"},
		{429, `{"error": {"code": "insufficient_quota"}}`, run.Auth, "credit"},
		{409, "", run.Retry, "409"},
		{500, "", run.Unknown, "500"},
	} {
		s := serve(t, answering(c.status, c.body))
		reply := send(t, load(t, s.as("ai", aiFields), aiOrder).prepare(t, `{"text": "x"}`))
		require.Equal(t, c.want, reply.Outcome, c.body)
		require.Contains(t, reply.Reason.String(), c.reason)
		require.NotContains(t, reply.Reason.String(), "Lan")
		require.Equal(t, strings.Contains(c.body, "usage"), reply.Cost == 42, "bad output is paid for too")
	}
}

func TestAIDelayInMilliseconds(t *testing.T) {
	s := serve(t, answering(429, "", "Retry-After-Ms: 1500", "Retry-After: 2"))
	reply := send(t, load(t, s.as("ai", aiFields), aiOrder).prepare(t, `{"text": "x"}`))
	require.Equal(t, 1500*time.Millisecond, reply.RetryAfter)
}
