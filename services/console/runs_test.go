package console_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
)

func TestListsFilterAndPage(t *testing.T) {
	f := setUp(t)
	f.order(1)
	f.answer(f.order(2), refused)
	f.answer(f.order(3), busy)
	f.deliver("mai", `{"id": 4}`)

	require.Equal(t, []string{"4"}, f.keys(api.RunQuery{Shop: "mai"}))
	require.Equal(t, []string{"3"}, f.keys(api.RunQuery{Q: "dh3"}))
	require.Empty(t, f.keys(api.RunQuery{Q: "dh_"}))
	dead := f.list(api.RunQuery{State: "Dead"}).Runs
	require.Len(t, dead, 1)
	require.Equal(t, f.show(dead[0].ID).Run, dead[0])
	require.Equal(t, []string{"business", "no such product", "Lan"}, []string{dead[0].Class, dead[0].Reason, dead[0].Owner})

	first := f.list(api.RunQuery{Page: api.Page{Limit: 2}})
	f.order(5)
	second := f.list(api.RunQuery{Page: api.Page{Limit: 2, Cursor: first.Next}})
	require.Empty(t, second.Next)
	require.Equal(t, []string{"4", "3", "2", "1"}, []string{first.Runs[0].Key, first.Runs[1].Key, second.Runs[0].Key, second.Runs[1].Key})
}

func TestARunIsShownMaskedAndExact(t *testing.T) {
	f := setUp(t)
	id := f.deliver("hoa",
		`{"orders": [{"id": 9007199254740993123, "customer": {"name": "Trần Bích"}, "total": 1.10}, {"id": 2}]}`)
	const record = `{"customer":{"name":"***"},"id":9007199254740993123,"total":1.10}`
	f.answer(id, busy)
	f.answer(id, run.Reply{Outcome: run.OK, Result: `{"memo":"for Trần Bích, hook-secret","slip":9007199254740993124}`})

	r := f.show(id)
	require.Equal(t, "9007199254740993123", r.Key)
	require.Equal(t, record, string(r.Record))
	require.Equal(t, `{"memo":"***","slip":9007199254740993124}`, string(r.Steps[0].Result))
	require.Equal(t, []string{"write", "done", "tell", "pending"},
		[]string{r.Steps[0].Name, r.Steps[0].State, r.Steps[1].Name, r.Steps[1].State})
	require.Equal(t, 503, r.Steps[0].Attempts[0].Status)
	require.InDelta(t, 10, r.Steps[0].Attempts[0].DelaySeconds, 2)

	f.answer(id, written)
	require.Empty(t, f.stored(id).Input.Record)
	require.Equal(t, record, string(f.show(id).Record), "a finished run's record comes from its event")
	f.trimEvents()
	require.Nil(t, f.show(id).Record)
	require.Equal(t, `{"memo":"***","slip":9007199254740993124}`, string(f.show(id).Steps[0].Result))
}

func TestAResultHidesPersonalDataThatTheEventNeverHeld(t *testing.T) {
	f := setUp(t, "label: .name", "mask: [.tax]")
	found := f.answer(f.order(1), run.Reply{Outcome: run.OK, Result: `{"customer":{"name":"Trần Bích"},"tax":"MST-7"}`})
	f.answer(found, run.Reply{Outcome: run.OK, Result: `{"product_name":"for Trần Bích","code":"MST-7","id":"PX-1"}`})
	require.Equal(t, `{"code":"***","id":"PX-1","product_name":"***"}`, string(f.show(found).Steps[1].Result))

	typed := f.answer(f.order(2), refused)
	_, err := f.replayWith(typed, `{"id": 2, "customer": {"name": "Trần Bích"}}`)
	require.NoError(t, err)
	f.answer(f.answer(typed, run.Reply{Outcome: run.OK, Result: `{"memo":"for Trần Bích","slip":"PK-2"}`}), written)
	require.Equal(t, `{"memo":"***","slip":"PK-2"}`, string(f.show(typed).Steps[0].Result))
}

func TestTheAPISpeaksPresentNames(t *testing.T) {
	f := setUp(t)
	id := f.answer(f.order(1), refused)
	f.edit("hoa: {", "hoa-my: {renamed_from: hoa, ", "[slip]", "[stock]", "  slip:", "  stock:\n    renamed_from: slip",
		"name: write", "name: save, renamed_from: write")
	runs := f.list(api.RunQuery{Shop: "hoa-my", Flow: "stock"}).Runs
	require.Len(t, runs, 1)
	require.Equal(t, []string{id, "hoa-my", "stock", "save"}, []string{runs[0].ID, runs[0].Shop, runs[0].Flow, runs[0].Step})
	require.Equal(t, "save", f.show(id).Steps[0].Name)
	shop := f.status().Shops[0]
	require.Equal(t, "hoa-my", shop.Shop)
	require.Equal(t, 1, shop.Destinations[0].AwaitingPerson)
}

func TestStatusAndPause(t *testing.T) {
	f := setUp(t)
	require.Equal(t, api.Figures{Runs: map[string]int{"new": 0, "running": 0, "waiting": 0, "done": 0, "dead": 0, "closed": 0}},
		f.status().Figures)
	f.order(1)
	f.answer(f.order(2), busy)
	f.answer(f.order(3), refused)
	f.answer(f.answer(f.deliver("mai", `{"id": 4}`), written), written)

	paused, err := f.Pause(t.Context(), "hoa", "kho", api.Remark{Note: "stocktaking"})
	require.NoError(t, err)
	require.False(t, paused.Open)

	s := f.status()
	require.Equal(t, map[string]int{"new": 1, "running": 0, "waiting": 1, "done": 1, "dead": 1, "closed": 0}, s.Runs)
	require.InDelta(t, 0.25, s.ManualRate, 1e-9)
	require.Equal(t, 1, s.AwaitingPerson)
	require.Positive(t, s.LongestWaitSeconds)
	hoa, mai := s.Shops[0], s.Shops[1]
	require.InDelta(t, 1.0/3, hoa.ManualRate, 1e-9)
	require.Zero(t, mai.LongestWaitSeconds)
	require.True(t, mai.Destinations[0].Open)
	kho := hoa.Destinations[0]
	require.Equal(t, []api.Shut{{Kind: "pause", Since: paused.Shut[0].Since, By: "Thuỷ", Note: "stocktaking"}}, kho.Shut)
	require.Equal(t, []int{2, 1, 50}, []int{kho.Waiting, kho.AwaitingPerson, kho.BudgetCalls})

	resumed, err := f.Resume(t.Context(), "hoa", "kho")
	require.NoError(t, err)
	require.True(t, resumed.Open)
}
