package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

type clickAnswer struct {
	Ended bool
	Runs  []struct {
		State   string
		Created bool
		Results map[string]map[string]any
	}
}

func click(hooks, body string) (answer clickAnswer, _ error) {
	request, err := http.NewRequest(http.MethodPost, "http://"+hooks+"/hooks/hoa-my/web?wait=1m", strings.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Authorization", "Bearer "+rig.Secret)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	return answer, json.NewDecoder(response.Body).Decode(&answer)
}

func TestEveryClickWaitsForTheOneResultThroughAReceiverOnItsOwn(t *testing.T) {
	t.Parallel()
	site := rig.NewSplit(t, rig.Shop, quick, "shops: {hoa-my: {sources: {web: {platform: token}}}}",
		"flows: {stock-slip: {on: {events: null, updates: null}}}")
	site.Serve("classifier", "writer", "console")
	hooks := site.Serve("receiver").Hooks

	answers := together(4, func(i int) clickAnswer { // two people, who each click twice
		answer, err := click(hooks, fmt.Sprintf(`{"id": 1, "by": %d}`, i%2))
		if err != nil {
			t.Error(err)
		}
		return answer
	})
	created := 0
	for _, answer := range answers {
		require.True(t, answer.Ended)
		require.Len(t, answer.Runs, 1)
		require.Equal(t, "done", answer.Runs[0].State)
		require.NotEmpty(t, answer.Runs[0].Results["slip"]["id"])
		require.Equal(t, answers[0].Runs[0].Results, answer.Runs[0].Results)
		if answer.Runs[0].Created {
			created++
		}
	}
	require.Equal(t, 1, created)
	require.Equal(t, 1, rig.Posts(site.Warehouse, "slips", "1"))
}

func TestAnAIIsAskedOnceMoreForBadOutputAndNeverAgainForAStoredResult(t *testing.T) {
	var good, bad atomic.Int32
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		_ = json.NewDecoder(r.Body).Decode(&request)
		asked, content := &bad, `{"kilos": "some"}`
		if len(request.Messages) == 2 && request.Messages[1].Content == "1" {
			asked, content = &good, `{"kilos": 5}`
		}
		asked.Add(1)
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}}]}`, content)
	}))
	t.Cleanup(model.Close)
	site := alone(t, `shops: {hoa-my: {destinations: {reader: {type: ai, model: small, url: "`+model.URL+`/v1"}}}}`, `
flows:
  stock-slip:
    steps:
      - {name: read, to: reader, prompt: Read it, input: .id, schema: {properties: {kilos: {type: number}}}}
      - {name: slip, to: kho, path: /slips, body: {order: .id, kilos: $steps.read.kilos}}
`)
	site.Warehouse.Follow(standin.FirstWrites(standin.Status(http.StatusServiceUnavailable)))
	site.Serve()
	site.SendOrders("hoa-my", 1, 2)

	site.AwaitState("1", "done")
	require.Equal(t, "bad_output", site.AwaitState("2", "dead").Class)
	site.Await("the shop to be told", func() bool { return site.Channel.Received("dead_letter", "enter the right answer") })
	require.Equal(t, 2, rig.Posts(site.Warehouse, "slips", "1"))
	require.Equal(t, []int32{1, 2}, []int32{good.Load(), bad.Load()})
	require.Equal(t, 1, rig.TotalSlips(site.Warehouse))
}
