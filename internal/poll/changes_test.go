package poll

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/intake"
)

// routeWith has a flow for each of flowKeys.
func routeWith(t *testing.T, flowKeys ...string) intake.Route {
	var names, flows []string
	for i, keys := range flowKeys {
		names = append(names, fmt.Sprint("sync", i))
		flows = append(flows, names[i]+": {on: {source: pos}, steps: [{name: row, to: api, body: .}], "+keys+"}")
	}
	c := configtest.Load(t, `
version: 1
shops:
  s:
    sources: {pos: {platform: poll, every: 1m, to: api, items: .}}
    destinations: {api: {type: http, url: "http://127.0.0.1:1"}}
    flows: [`+strings.Join(names, ", ")+`]
flows: {`+strings.Join(flows, ", ")+`}`)
	s := Sources(c)[0]
	return intake.Route{Event: s.event(nil, ""), Source: s.Source, Flows: flow.Listening(c, s.Shop, "pos"), Limit: 2 << 20}
}

func compare(t *testing.T, route intake.Route, before fingerprints, list string) (items []string, unchanged, all fingerprints) {
	c := newChanges(route, before, false)
	for _, record := range flow.Stored(list).([]any) {
		require.NoError(t, c.add(record, 0))
	}
	return c.result()
}

func TestAnItemIsSentAgainIfItsPollDiedWhileStoringIt(t *testing.T) {
	route := routeWith(t, "key: .id")
	_, _, first := compare(t, route, nil, `[{"id":1,"n":2}, {"id":2}]`)
	items, whileStoring, _ := compare(t, route, first, `[{"id":1,"n":20}, {"id":2}]`)
	require.Equal(t, []string{`{"id":1,"n":20}`}, items)
	items, _, _ = compare(t, route, whileStoring, `[{"id":1,"n":2}, {"id":2}]`)
	require.Equal(t, []string{`{"id":1,"n":2}`}, items)
}

func TestOfItemsWithOneKeyTheLatestVersionStands(t *testing.T) {
	items, _, _ := compare(t, routeWith(t, "key: .id, version: .v"), nil, `[{"id":1,"v":10}, {"id":2}, {"id":1,"v":9}, {"id":2,"n":1}]`)
	require.Equal(t, []string{`{"id":1,"v":10}`, `{"id":2,"n":1}`}, items)
}

func TestItemsWithNoKeyOfTheirOwnAreToldApartByContent(t *testing.T) {
	for _, keys := range []string{"key: .id", "key: $event.id, per_delivery: true"} {
		route := routeWith(t, keys)
		items, _, all := compare(t, route, nil, `[{"n":1}, {"n":2}, 3]`)
		require.Len(t, items, 3)
		items, _, _ = compare(t, route, all, `[{"n":2}, {"n":4}, 3]`)
		require.Equal(t, []string{`{"n":4}`}, items)
	}
}

func TestAnItemThatIsTooLargeKeepsItsKey(t *testing.T) {
	route := routeWith(t, "key: .id")
	items, _, _ := compare(t, route, nil, `[{"id":1,"note":"`+strings.Repeat("x", route.Limit)+`"}]`)
	a := route.ArrivalsOf(flow.Stored(items[0]))[0]
	require.Equal(t, "1", a.Key.Text)
	require.ErrorContains(t, a.Refusal.Reason, "max_body")
}

func TestItemsWithNoRoomAreTakenAtTheNextReadingEvenIfAllKeepChanging(t *testing.T) {
	const count = maxHeld>>20 + 3
	route, note := routeWith(t, "key: .id"), strings.Repeat("x", 1<<20)
	var known fingerprints
	for reading, want := range []int{count - 3, 3} {
		c := newChanges(route, known, reading > 0)
		for id := range count {
			require.NoError(t, c.add(map[string]any{"id": id, "note": note, "read_at": reading}, 0))
		}
		var items []string
		items, _, known = c.result()
		require.Len(t, items, want)
		require.Equal(t, reading > 0, c.complete())
	}
	require.Len(t, known, count)
}

func TestTheLastItemOfAKeyStandsWhenAnEarlierOneChangesForAnotherFlow(t *testing.T) {
	route := routeWith(t, "key: .sku", "key: .id")
	const edited = `[{"id":1,"n":11,"sku":"X"}, {"id":2,"n":20,"sku":"X"}, {"id":3,"sku":"Y"}]`
	_, _, all := compare(t, route, nil, strings.Replace(edited, "11", "10", 1))
	items, _, all := compare(t, route, all, edited)
	require.Equal(t, []string{`{"id":1,"n":11,"sku":"X"}`, `{"id":2,"n":20,"sku":"X"}`}, items)
	items, _, _ = compare(t, route, all, edited)
	require.Empty(t, items)
}

func TestAnUnwantedItemDoesNotHideAWantedOneInSilence(t *testing.T) {
	const hanoi, saigon = `{"kho":"HN","n":5,"sku":"A"}`, `{"kho":"SG","n":7,"sku":"A"}`
	route := routeWith(t, `key: .sku, when: '.kho == "HN"'`)
	items, _, _ := compare(t, route, nil, "["+hanoi+","+saigon+"]")
	require.Len(t, items, 1)
	require.ErrorContains(t, route.ArrivalsOf(flow.Stored(items[0]))[0].Refusal.Reason, "only for the first")
	items, _, _ = compare(t, route, nil, "["+saigon+","+hanoi+"]")
	require.Equal(t, []string{hanoi}, items)
}
