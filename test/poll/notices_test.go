package poll

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

const tickets = `
shops: {hoa-my: {sources: {trouble: {platform: notices}}, flows: [sync, ticket, failing]}}
flows:
  ticket:
    on: {source: trouble}
    key: '[.id, .state]'
    steps: [{name: open, to: book, path: /ticket, body: ., repeatable: true}]
  failing:
    on: {source: trouble, events: [firing]}
    key: .id
    steps: [{name: open, to: book, path: /refused, body: .id}]
`

type ticket struct{ ID, Kind, State, Shop, Message, Link, Key, Class string }

func (s *shop) awaitTickets(kind string, n int) (found []ticket) {
	s.t.Helper()
	s.Await(fmt.Sprint(n, " tickets of the kind ", kind), func() bool {
		found = nil
		for _, write := range s.written() {
			var one ticket
			if json.Unmarshal([]byte(strings.TrimPrefix(write, "POST /ticket ")), &one) == nil && one.Kind == kind {
				found = append(found, one)
			}
		}
		return len(found) >= n
	})
	require.Len(s.t, found, n)
	return found
}

func TestNoticesFollowTheInboxAndTheAlerts(t *testing.T) {
	s := newShop(t, rig.NewSplit, listed(), tickets)
	s.Serve()
	s.Serve("watchdog")
	s.poll(item{"refused", 1})
	opened := s.awaitTickets("dead_letter", 1)[0]
	require.Equal(t, ticket{opened.ID, "dead_letter", "firing", "hoa-my", opened.Message, opened.Link, "refused", "business"}, opened)
	require.Contains(t, opened.Message, "no such product")
	s.AwaitRuns("state=dead&flow=failing", 1)

	s.Post("/runs/"+s.AwaitState("refused", "dead").ID+"/dismiss", `{"note": "discontinued"}`)
	ended := s.awaitTickets("dead_letter", 2)[1]
	require.Equal(t, ticket{opened.ID, "dead_letter", "resolved", "hoa-my", ended.Message, opened.Link, "refused", "business"}, ended)

	s.change(func() { s.broken, s.items = true, []item{{"A", 1}, {"B", 1}, {"C", 1}} })
	_, err := s.Motlan("poll", "hoa-my", "stock")
	require.Error(t, err)
	s.awaitTickets("poll", 1)
	s.poll()
	alert := s.awaitTickets("poll", 2)
	require.Equal(t, []string{alert[1].ID, "firing", "resolved"}, []string{alert[0].ID, alert[0].State, alert[1].State})
	s.awaitTickets("dead_letter", 2) // the runs that notices started have died too
}

func TestAnApprovalAndAChangedRunEachOpenATicketThatUndoCloses(t *testing.T) {
	s := newShop(t, rig.New, listed(), `
shops: {hoa-my: {sources: {trouble: {platform: notices}}, flows: [sync, ticket]}}
flows:
  sync:
    steps:
      - {name: boss, approve: {text: 'Stock \(.sku), in bulk: \(.quantity > 99)?'}}
      - {name: row, to: book, path: /row, body: .quantity, repeatable: true}
  ticket:
    on: {source: trouble}
    key: .id
    cancel_when: .state == "resolved"
    steps: [{name: open, to: book, path: '/\(.class)', body: .key, repeatable: true, undo: {method: DELETE, path: '/\(.class)'}}]
`)
	s.Serve()
	s.poll(item{"A", 1})
	s.expect(`POST /approval "A"`)
	run := "/runs/" + s.AwaitState("A", "waiting").ID
	s.Post(run+"/approve", `{"note": "yes"}`)
	s.expect("POST /row 1", "DELETE /approval ")
	s.poll(item{"A", 2})
	s.expect(`POST /changed "A"`)
	s.poll(item{"A", 200}) // it is asked again, and is then still changed
	s.expect("DELETE /changed ", `POST /approval "A"`)
	s.Post(run+"/approve", `{"note": "yes"}`)
	s.expect("DELETE /approval ", `POST /changed "A"`)
	s.Post(run+"/confirm", `{"note": "corrected by hand"}`)
	s.expect("DELETE /changed ")
}
