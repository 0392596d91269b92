package faults_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

const kgSchema = `{type: object, additionalProperties: false, required: [kg], properties: {kg: {type: integer}}}`

type modelRequest struct {
	Messages []struct{ Content string }
	Format   struct {
		Type       string
		JSONSchema struct {
			Strict bool
			Schema struct{ Type string }
		} `json:"json_schema"`
	} `json:"response_format"`
}

func modelSays(content string) (int, string) {
	text, _ := json.Marshal(content)
	return http.StatusOK, fmt.Sprintf(`{"choices": [{"finish_reason": "stop", "message": {"content": %s}}]}`, text)
}

// modelSite has one flow, which hands what the model read to a warehouse.
func modelSite(t *testing.T, schema, fields string, answer func(modelRequest, string) (int, string)) (_ *rig.Site, model, kho *outsider) {
	model = openOutsider(t, func(_ *http.Request, body string) (int, string) {
		var request modelRequest
		if json.Unmarshal([]byte(body), &request) != nil {
			return http.StatusBadRequest, ""
		}
		return answer(request, body)
	})
	kho = openOutsider(t, func(*http.Request, string) (int, string) { return http.StatusOK, `{"id": 1}` })
	site := rig.New(t, rig.Shop, "watchdog: {every: 200ms}", rig.Kho("url: "+kho.URL),
		destinationLayer("model", "type: ai, model: small, url: %q, %s", model.URL, fields),
		flowsByNote(map[string]string{"read": `{name: read, to: model, prompt: Read it, input: .name, schema: ` + schema + `},
			{name: slip, to: kho, path: /slips, body: {read: $steps.read}}`}))
	site.Serve()
	return site, model, kho
}

func TestEachKindOfModelWorksWithNoSetting(t *testing.T) {
	t.Parallel()
	const invalid = `{"error": {"message": "Invalid request", "type": "invalid_request_error"}}`
	strictMode := func(content string) func(modelRequest, string) (int, string) {
		return func(r modelRequest, body string) (int, string) {
			unsupported := strings.Contains(body, `"not"`) || strings.Contains(body, `"uri"`)
			if r.Format.JSONSchema.Schema.Type != "object" || r.Format.JSONSchema.Strict && unsupported {
				return http.StatusBadRequest, invalid
			}
			return modelSays(content)
		}
	}
	for name, c := range map[string]struct {
		schema, want string
		answer       func(modelRequest, string) (int, string)
	}{
		"it ignores response_format, and thinks first": {kgSchema, `{"kg": 5}`, func(r modelRequest, _ string) (int, string) {
			if !strings.Contains(r.Messages[0].Content, `"kg"`) {
				return modelSays("Five kilos.")
			}
			return modelSays("<think>Perhaps {\"kg\": 4}</think>\n```json\n{\"kg\": 5}\n```")
		}},
		"strict mode refuses a keyword": {
			strings.Replace(kgSchema, "integer", "string, format: uri, not: {const: x}", 1), `{"kg": "a:b"}`, strictMode(`{"kg": "a:b"}`),
		},
		"the root is a list": {`{type: array, items: {type: integer}}`, `[5, 6]`, strictMode(`{"result": [5, 6]}`)},
		"it takes 11 seconds": {kgSchema, `{"kg": 5}`, func(modelRequest, string) (int, string) {
			time.Sleep(11 * time.Second)
			return modelSays(`{"kg": 5}`)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site, model, kho := modelSite(t, c.schema, "retry: {attempts: 1}", c.answer)
			site.Send(orderNoted(1, "read"))
			site.AwaitIdle()
			calls, _ := model.seen()
			_, slips := kho.seen()
			require.Len(t, slips, 1)
			require.JSONEq(t, `{"read": `+c.want+`}`, slips[0])
			require.Equal(t, 1, calls)
		})
	}
}

func TestARefusedSchemaFallsBackOnceAndEachCallIsCounted(t *testing.T) {
	t.Parallel()
	site, model, kho := modelSite(t, kgSchema, "budget: {calls: 5}, "+quickWaits, func(r modelRequest, _ string) (int, string) {
		switch {
		case r.Format.Type != "json_object":
			return http.StatusBadRequest, `{"error": {"message": "This response_format type is unavailable now"}}`
		case r.Messages[1].Content == "#3":
			return modelSays(`{"kg": "five"}`)
		}
		return modelSays(`{"kg": 5}`)
	})
	for id := range int64(3) {
		site.Send(orderNoted(id+1, "read"))
		site.AwaitIdle()
	}
	calls, _ := model.seen()
	_, slips := kho.seen()
	require.Len(t, slips, 2)
	require.Equal(t, "bad_output", site.AwaitState("3", "dead").Class)
	require.Equal(t, 5, calls, "one refusal, two answers, and two that miss the schema")
	site.Await("the budget to be spent", func() bool { return site.Channel.Alerted("budget", "firing") })
}

func TestNoCreditHoldsTheModelAndTellsIT(t *testing.T) {
	t.Parallel()
	for status, reply := range map[int]string{
		http.StatusPaymentRequired: `{"error": {"message": "Insufficient Balance"}}`,
		http.StatusTooManyRequests: `{"error": {"type": "insufficient_quota", "code": "project_spend_limit_exceeded"}}`,
	} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			t.Parallel()
			var paid atomic.Bool
			site, _, kho := modelSite(t, kgSchema, quickWaits, func(modelRequest, string) (int, string) {
				if paid.Load() {
					return modelSays(`{"kg": 5}`)
				}
				return status, reply
			})
			for id := range int64(3) {
				site.Send(orderNoted(id+1, "read"))
			}
			site.Await("the alert", func() bool { return site.Channel.Alerted("credit", "firing") })
			require.Equal(t, "it", site.Channel.Notices("credit")[0].To)
			paid.Store(true)
			site.AwaitRuns("state=done", 3)
			site.Await("the all clear", func() bool { return site.Channel.Alerted("credit", "resolved") })
			_, slips := kho.seen()
			require.Len(t, slips, 3)
			require.Len(t, site.Channel.Notices("credit"), 2)
		})
	}
}

func TestARequestOverTheModelsLimitDiesAndHoldsNobody(t *testing.T) {
	t.Parallel()
	site, model, kho := modelSite(t, kgSchema, "max_wait: 1h", func(r modelRequest, _ string) (int, string) {
		if r.Messages[1].Content == "#1" {
			return http.StatusTooManyRequests, `{"error": {"code": "rate_limit_exceeded", "message":
				"Request too large for small on tokens per min (TPM): Limit 30000, Requested 41000."}}`
		}
		return modelSays(`{"kg": 5}`)
	})
	site.Send(orderNoted(1, "read"))
	require.Contains(t, site.AwaitState("1", "dead").Reason, "send less with `input`")
	site.Send(orderNoted(2, "read"))
	site.AwaitState("2", "done")
	calls, _ := model.seen()
	_, slips := kho.seen()
	require.Equal(t, []int{2, 1}, []int{calls, len(slips)})
}

func TestAStopDoesNotWaitMinutesForAModel(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	var calls atomic.Int64
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.Copy(io.Discard, r.Body); calls.Add(1) == 1 {
			close(asked)
			<-r.Context().Done()
			return
		}
		_, reply := modelSays(`{"kg": 5}`)
		fmt.Fprint(w, reply)
	}))
	t.Cleanup(model.Close)
	site := rig.New(t, rig.Shop, destinationLayer("model", "type: ai, model: small, retry: {attempts: 1}, url: %q", model.URL),
		flowsByNote(map[string]string{"read": `{name: read, to: model, prompt: Read it, input: .name, schema: ` + kgSchema + `},
			{name: slip, to: kho, path: /slips, body: {order: .id}}`}))
	process := site.Serve()
	site.Send(orderNoted(1, "read"))
	<-asked
	process.Stop() // within the site's patience, which is shorter than the model's timeout
	site.Serve()
	site.AwaitState("1", "done")
	site.RequireOnce(1, 1)
}
