package ai

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func load(t testing.TB, to, step string) drivertest.Fixture {
	t.Helper()
	return drivertest.Load(t, to, step, Driver)
}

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
	s := drivertest.Serve(t, drivertest.Answering(200, completed("stop", `{"kg": 8202522731445525543}`)))
	f := load(t, "type: ai, url: "+s.URL+"/v1/, "+aiFields, aiOrder)

	reply := drivertest.Send(t, f.Prepare(t, `{"text": "5 ký cà chua", "phone": "0901234567"}`))

	require.Equal(t, run.Reply{Outcome: run.OK, Status: 200, Result: `{"kg":8202522731445525543}`, Cost: 42}, reply)
	got := s.Only(t)
	require.Equal(t, "/v1/chat/completions Bearer sk-hush", got.RequestURI+" "+got.Header.Get("Authorization"))
	system := "Read the order\n\nAnswer with one json object and nothing else. It must fit this JSON Schema:\n" +
		expr.Encode(f.Step.Schema.Value)
	require.JSONEq(t, `{"model": "small",
		"messages": [{"role": "system", "content": `+expr.Encode(system)+`}, {"role": "user", "content": "5 ký cà chua"}],
		"response_format": {"type": "json_schema", "json_schema": {"name": "result", "strict": true, "schema": {
			"type": "object", "additionalProperties": false, "required": ["kg"],
			"properties": {"kg": {"type": "integer", "minimum": 1}}}}}}`, got.Text)

	for want, text := range map[string]any{"is empty": nil, "larger than 256 KiB": strings.Repeat("x", maxInput+1)} {
		_, err := destination.Prepare(f.To, f.Step, drivertest.ScopeOf(map[string]any{"text": text}))
		require.ErrorContains(t, err, want)
	}
}

func TestOnlyAClosedSchemaIsSentAsStrict(t *testing.T) {
	for _, open := range []string{
		`{"type": "object", "properties": {"a": {}}, "required": ["a"]}`,
		`{"type": "object", "properties": {"a": {}}, "additionalProperties": false}`,
		`{"properties": {"a": {"items": {"type": "object"}}}, "required": ["a"], "additionalProperties": false}`,
	} {
		require.False(t, isStrict(drivertest.Decode(t, open)), open)
	}
}

func TestStrictModeTakesOnlySomeKeywords(t *testing.T) {
	for property, want := range map[string]bool{
		`{"type": "string", "format": "date"}`:                          true,
		`{"anyOf": [{"type": "null"}, {"$ref": "#"}]}`:                  true,
		`{"type": "array", "items": {"type": "integer", "minimum": 1}}`: true,
		`{"type": "string", "format": "uri"}`:                           false,
		`{"type": "string", "not": {"const": ""}}`:                      false,
		`{"anyOf": [{"allOf": [{"type": "string"}]}]}`:                  false,
		`{"type": "array", "items": {"type": "string", "if": {}}}`:      false,
		`{"type": ["object", "null"]}`:                                  false,
		`{"type": "array"}`:                                             false,
		`{}`:                                                            false,
	} {
		schema := `{"type": "object", "additionalProperties": false, "required": ["not"], "properties": {"not": ` + property + `}}`
		require.Equal(t, want, isStrict(drivertest.Decode(t, schema)), property)
	}
}

func TestAnEnvelopeKeepsASchemasReferences(t *testing.T) {
	const tree = `{"type": "array", "items": {"anyOf": [{"$ref": "#"}, {"$ref": "#/$defs/kg"}]}, "$defs": {"kg": {"type": "integer"}}}`
	own := drivertest.Decode(t, tree)
	sent, enveloped := asObjectSchema(own)
	require.True(t, enveloped)
	require.JSONEq(t, tree, expr.Encode(own))
	schema, err := config.CompileSchema(sent)
	require.NoError(t, err)
	require.NoError(t, schemaMiss(schema, drivertest.Decode(t, `{"result": [1, [2]]}`)))
	require.Error(t, schemaMiss(schema, drivertest.Decode(t, `{"result": [{"result": []}]}`)))

	for _, content := range []string{`{"result": ["</think>"]}`, `<think>Hm</think>["</think>"]`} {
		s := drivertest.Serve(t, drivertest.Answering(200, completed("stop", content)))
		reply := drivertest.Send(t, load(t, s.As("ai", aiFields), "prompt: List, input: .text, schema: {type: array}").Prepare(t, `{"text": "x"}`))
		require.JSONEq(t, `["</think>"]`, reply.Result)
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
		{200, completed("stop", "Here it is:\n```\n{\"kg\": 5}\n```\nAnything else?"), run.OK, ""},
		{200, completed("stop", `<think>{"kg": 0}, or </think>?</think> {"kg": 5}`), run.OK, ""},
		{200, completed("stop", "Lan said five.</think>\n```json\n{\"kg\": 5}\n```"), run.OK, ""},
		{200, completed("stop", "<think>```json\n{\"kg\": 5}\n``` or"), run.BadOutput, "cannot be read"},
		{200, completed("stop", "<think>```json\n{\"kg\": 5}\n```</think>"), run.BadOutput, "cannot be read"},
		{200, completed("stop", "```{\"kg\": 5}``` or ```{\"kg\": 6}```"), run.BadOutput, "cannot be read"},
		{200, `{"choices": [{"message": {"content": [{"type": "thinking"}, {"type": "text", "text": "{\"kg\": 5}"}]}}]}`, run.OK, ""},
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
		{200, drivertest.Page, run.Unknown, "a web page"},
		{429, `{"error": {"code": "insufficient_quota"}}`, run.Wait, "no credit"},
		{429, `{"error": {"type": "insufficient_quota", "code": "a_new_code"}}`, run.Wait, "no credit"},
		{402, "", run.Wait, "no credit"},
		{200, `{"error": {"code": 402}}`, run.Wait, "no credit"},
		{400, `{"error": {"message": "Your credit balance is too low"}}`, run.Wait, "no credit"},
		{429, `{"error": {"message": "Request too large for small"}}`, run.Failed, "send less"},
		{429, `{"error": {"message": "Rate limit reached: Limit 6000, Used 0, Requested 9000"}}`, run.Failed, "send less"},
		{429, `{"error": {"message": "Rate limit reached: Limit 6000, Used 5000, Requested 2000"}}`, run.Wait, "429"},
		{400, `{"error": {"code": "json_validate_failed", "failed_generation": "Lan"}}`, run.BadOutput, "misses the schema"},
		{409, "", run.Retry, "409"},
		{500, "", run.Unknown, "500"},
	} {
		s := drivertest.Serve(t, drivertest.Answering(c.status, c.body))
		reply := drivertest.Send(t, load(t, s.As("ai", aiFields), aiOrder).Prepare(t, `{"text": "x"}`))
		require.Equal(t, c.want, reply.Outcome, c.body)
		require.Contains(t, reply.Reason.String(), c.reason)
		require.NotContains(t, reply.Reason.String(), "Lan")
		require.Equal(t, strings.Contains(c.body, "usage"), reply.Cost == 42, "bad output is paid for too")
	}
}

func TestAIDelayInMilliseconds(t *testing.T) {
	s := drivertest.Serve(t, drivertest.Answering(429, "", "Retry-After-Ms: 1500", "Retry-After: 2"))
	reply := drivertest.Send(t, load(t, s.As("ai", aiFields), aiOrder).Prepare(t, `{"text": "x"}`))
	require.Equal(t, 1500*time.Millisecond, reply.RetryAfter)
}
