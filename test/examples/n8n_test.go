package examples

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

// A workflow stands in for an n8n Webhook node that answers when its last node has finished.
type workflow struct {
	standIn
	off, failHalfway bool
	turnedAway       int
	executions       []string
}

func TestWorkflowGetsEachOrderOnce(t *testing.T) {
	t.Parallel()
	n8n, it := &workflow{off: true}, newInbox(t)
	n8n.listen(t, map[string]handler{"POST /webhook/new-order": func(w http.ResponseWriter, r *http.Request, body string) {
		switch {
		case n8n.off:
			n8n.turnedAway++
			answer(w, http.StatusNotFound, `{"code": 404, "message": "not registered"}`)
		case r.Header.Get("X-Workflow-Token") != "the-workflow-token", r.Header.Get("X-Haravan-Topic") != "orders/create":
			answer(w, http.StatusForbidden, `{}`)
		default:
			if n8n.executions = append(n8n.executions, body); once(&n8n.failHalfway) {
				answer(w, http.StatusInternalServerError, `{"message": "a node failed"}`)
				return
			}
			_, _ = w.Write([]byte("Accepted"))
		}
	}})
	addresses := env{"WORKFLOW_URL": n8n.URL + "/webhook/new-order", "WORKFLOW_TOKEN": "the-workflow-token", "SLACK_URL": it.URL}
	const shortTimeout = "shops: {gom-viet: {destinations: {workflow: {timeout: 5s}}}}" // nobody is asked before it is over
	e := start(t, "in-front-of-n8n", addresses, hurry("gom-viet", "workflow", "it"), shortTimeout)
	e.try("forward")

	e.send("gom-viet/web", "orders/create", e.sample("."))
	e.Await("a second try", func() (tried bool) {
		n8n.do(func() { tried = n8n.turnedAway >= 2; n8n.off = !tried })
		return tried
	})
	e.AwaitState("999000000000001", "done")
	e.resend("gom-viet/web", "orders/create", e.sample("."))
	require.Equal(t, []string{e.sample(".")}, copyOf(&n8n.standIn, &n8n.executions))

	e.send("gom-viet/web", "orders/updated", e.sample(".line_items[0].quantity = 2"))
	e.awaitChanged("999000000000001")
	require.Len(t, copyOf(&n8n.standIn, &n8n.executions), 1)

	n8n.do(func() { n8n.failHalfway = true })
	const bigID = "820982911946154508"
	e.send("gom-viet/web", "orders/create", e.sample(".id = "+bigID+` | .name = "#20932"`))
	require.Equal(t, "unknown", e.AwaitState(bigID, "dead").Class)
	e.awaitMessage(it, "#20932")
	e.MustRun("confirm", "20932")
	e.AwaitState(bigID, "done")
	require.Len(t, containing(copyOf(&n8n.standIn, &n8n.executions), bigID), 1)
}
