package faults_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

var chatFlow = flowsByNote(map[string]string{"tell": `{name: tell, to: chat, text: 'Order \(.name)'}`})

func TestLarksThrottleInA400IsWaitedOut(t *testing.T) {
	t.Parallel()
	calls := 0
	lark := openOutsider(t, func(*http.Request, string) (int, string) {
		if calls++; calls%3 != 0 {
			return http.StatusBadRequest, `{"code": 9499, "msg": "too many request", "data": {}}`
		}
		return http.StatusOK, `{"code": 0}`
	})
	site := rig.New(t, rig.Shop, chatFlow, destinationLayer("chat", "type: lark, url: %q, rate: 100/s, %s", lark.URL, quickWaits))
	site.Serve()
	for id := range int64(4) {
		site.Send(orderNoted(id+1, "tell"))
	}
	site.AwaitIdle()
	_, messages := lark.seen()
	require.Len(t, messages, 4)
}

func TestAChatKeepsToItsServicesRateByDefault(t *testing.T) {
	t.Parallel()
	const burst, orders = 3, 5
	// Slack's bucket takes a short burst, and drains at one a second. A busy machine only makes it emptier.
	var drained time.Time
	slack := openOutsider(t, func(*http.Request, string) (int, string) {
		if time.Until(drained) > (burst-1)*time.Second {
			return http.StatusTooManyRequests, "rate_limited"
		}
		drained = time.Now().Add(max(time.Until(drained), 0) + time.Second)
		return http.StatusOK, "ok"
	})
	site := rig.New(t, rig.Shop, chatFlow, destinationLayer("chat", "type: slack, url: %q, %s", slack.URL, quickWaits))
	site.Serve()
	for id := range int64(orders) {
		site.Send(orderNoted(id+1, "tell"))
	}
	site.AwaitIdle()
	calls, messages := slack.seen()
	require.Equal(t, []int{orders, orders}, []int{calls, len(messages)})
}

func TestASignInPageInFrontOfAChatIsNotDone(t *testing.T) {
	t.Parallel()
	proxy := openOutsider(t, func(*http.Request, string) (int, string) {
		return http.StatusOK, "<!DOCTYPE html><html><body>Sign in</body></html>"
	})
	layers, flows := []string{rig.Shop}, map[string]string{}
	for _, kind := range []string{"webhook", "slack", "teams"} {
		layers = append(layers, destinationLayer(kind, "type: %s, url: %q, timeout: 3s, settle: 50ms", kind, proxy.URL))
		flows[kind] = "{name: tell, to: " + kind + ", text: Hello}"
	}
	site := rig.New(t, append(layers, flowsByNote(flows))...)
	site.Serve()
	id := int64(0)
	for kind := range flows {
		id++
		site.Send(orderNoted(id, kind))
	}
	site.AwaitIdle()
	require.Empty(t, site.Runs("state=done"))
	site.AwaitRuns("class=unknown", len(flows))
	calls, _ := proxy.seen()
	require.Equal(t, len(flows), calls)
}
