package classifier

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
)

func TestEachOrderOpensOneRunWithOneJob(t *testing.T) {
	s := open(t, "")
	s.start()
	first := s.create(`{"id":8202522731445525542}`)
	s.create(`{"id":8202522731445525543}`)
	s.settle()
	require.Equal(t, 2, s.count(bus.Jobs))
	again := s.create(`{"id":"8202522731445525542"}`)
	s.settle()
	require.Equal(t, `{"id":8202522731445525543}`, s.run("slip", "8202522731445525543").Input.Record)
	require.Equal(t, first.ID, run.Origin(s.run("slip", "8202522731445525542")).EventId)
	require.EqualValues(t, 1, s.run("slip", "8202522731445525542").Tickets)
	require.Empty(t, s.findings(first), "the ledger tells its story")
	require.Equal(t, []string{"kept"}, s.findings(again), "it is the newest record of a run that has sent nothing")
}

func TestACopyPastTheDedupWindowOpensNoSecondRun(t *testing.T) {
	s := open(t, "nats: {dedup_window: 100ms}")
	s.start()
	s.create(`{"id":1}`)
	require.Eventually(t, func() bool { return !s.create(`{"id":1}`).Duplicate }, long, tick)
	s.settle()
	require.Equal(t, []int{2, 1}, []int{s.count(bus.Events), s.count(bus.Jobs)})
}

func TestAnEventThatDoesNothingSaysWhy(t *testing.T) {
	s := open(t, "")
	s.start()
	reasons := map[bus.Stored]string{
		s.publish("web", "products/create", `{}`): `no flow takes "products/create" events from web`,
		s.publish("web", "products/create", `{`):  `no flow takes "products/create" events from web`,
		s.publish("idle", "", `[{},{}]`):          "no flow listens to idle",
		s.create(`{"id":1,"test":true}`):          "`.test != true` does not hold",
		s.update(`{"no":"id"}`):                   "orders/updated updates an existing run, and this key has none",
	}
	s.settle()
	for event, reason := range reasons {
		require.Equal(t, []string{"ignored: " + reason}, s.findings(event))
	}
	require.Zero(t, s.count(bus.Jobs))
	s.requireNoRun("slip", "1")
}

func TestEachBodyWithoutARecordIsItsOwnDeadLetter(t *testing.T) {
	s := open(t, "server: {max_body: 1KiB}")
	s.start()
	bodies := map[string]string{"": `""`, "null": "null", "[]": "[]", "{": `"{"`, `{"no":"id"}`: `{"no":"id"}`}
	for body, shown := range bodies {
		event := s.create(body)
		s.settle()
		r := s.deadLetter("slip", event)
		require.Equal(t, []any{run.ClassBusiness, shown}, []any{r.Death.Class, r.Input.Record})
	}
	untyped, misread := s.publish("till", "", "{"), s.publish("script", "", `{"row":1}`)
	swollen := s.create(`{"id":1,"note":"` + strings.Repeat("\xff", 900) + `"}`)
	s.settle()
	require.Contains(t, s.deadLetter("sale", untyped).Death.Reason, "cut short")
	require.Equal(t, run.ClassConfig, s.deadLetter("row", misread).Death.Class)
	require.Contains(t, s.deadLetter("slip", swollen).Death.Reason, "larger than 1.0 KiB")
	require.Equal(t, []int{8, 0}, []int{s.count(bus.DeadLetters), s.count(bus.Jobs)})
}

func TestABrokenRuleAndAnEarlyCancellationQueueNothing(t *testing.T) {
	s := open(t, "")
	s.start()
	s.create(`{"id":1,"total":0}`)
	s.update(`{"id":2,"cancelled":true}`)
	s.create(`{"id":2}`)
	s.settle()
	require.Equal(t, "no total", s.run("slip", "1").Death.Reason)
	require.Equal(t, run.Closed, s.run("slip", "2").State)
	require.Equal(t, []int{1, 0}, []int{s.count(bus.DeadLetters), s.count(bus.Jobs)})
}

func TestAKiotVietBatchResentWithANewAttemptMakesThreeRuns(t *testing.T) {
	s := open(t, "")
	s.start()
	const batch = `{"Id":"n","Attempt":%d,"Notifications":[{"Action":"order.update.7","Data":[{"Id":1},{"Id":2}]},` +
		`{"Action":"order.update.7","Data":[{"Id":3}]},{"Action":"invoice.update.7","Data":[{"Id":4}]}]}`
	s.publish("till", "order.update", fmt.Sprintf(batch, 1))
	again := s.publish("till", "order.update", fmt.Sprintf(batch, 2))
	s.settle()
	require.Equal(t, []int{3, 3}, []int{s.count(bus.Runs.Stream()), s.count(bus.Jobs)})
	require.Equal(t,
		[]string{"duplicate", "duplicate", "duplicate", `ignored: no flow takes "invoice.update" events from till`},
		s.findings(again))
}

func TestALargeBatchsVerdictIsCappedAndKeepsWhatStartedNoRun(t *testing.T) {
	s := open(t, "")
	s.start()
	once := s.publish("script", "", strings.Replace(rows(bus.MaxFindings+1), "]", `,{"id":0}]`, 1))
	twice := s.publish("script", "", rows(bus.MaxFindings+1))
	s.settle()
	require.Equal(t, bus.MaxFindings+1, s.count(bus.Runs.Stream()))
	require.Equal(t, []string{"duplicate"}, s.findings(once))
	require.Equal(t, slices.Repeat([]string{"duplicate"}, bus.MaxFindings), s.findings(twice))
}
