package console_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
)

func TestBulkTakesOneShopsDeadRunsButNoUnknown(t *testing.T) {
	f := setUp(t)
	first, unknown := f.answer(f.order(1), refused), f.answer(f.order(2), lost)
	second := f.answer(f.order(3), run.Reply{Outcome: run.Auth})
	other := f.answer(f.deliver("mai", `{"id": 1}`), refused)
	f.list(api.RunQuery{})

	preview, err := f.ReplayAll(t.Context(), api.Bulk{Shop: "hoa", DryRun: true})
	require.NoError(t, err)
	require.Equal(t, api.BulkResult{Count: 2, Runs: []string{first, second}, Unknown: 1}, preview)
	require.Len(t, f.keys(api.RunQuery{State: "dead"}), 4)

	for _, none := range []api.Bulk{
		{Shop: "hoa", Class: "unknown"}, {Shop: "hoa", Runs: []string{}}, {Shop: "hoa", Runs: []string{unknown, other, "x"}},
		{Shop: "hoa", Class: "auth", Runs: []string{first}},
	} {
		result, err := f.DismissAll(t.Context(), none)
		require.NoError(t, err)
		require.Zero(t, result.Count)
		require.Len(t, result.Skipped, len(none.Runs))
	}

	late := f.answer(f.order(4), refused)
	_, err = f.Dismiss(t.Context(), second, api.Grounds{})
	require.NoError(t, err)
	result, err := f.ReplayAll(t.Context(), api.Bulk{Shop: "hoa", Note: "fixed", Runs: append(preview.Runs, first)})
	require.NoError(t, err)
	require.Equal(t, []string{first}, result.Runs)
	require.Equal(t, []api.Skipped{{ID: second, Reason: "it is closed now"}}, result.Skipped)
	require.Equal(t, "fixed", f.show(first).Decisions[0].Note)

	result, err = f.DismissAll(t.Context(), api.Bulk{Shop: "hoa", Flow: "slip", Class: "business"})
	require.NoError(t, err)
	require.Equal(t, []string{late}, result.Runs)
	require.Equal(t, []string{"dead", "dead"}, []string{f.show(unknown).State, f.show(other).State})
}

// replayInParts kills n runs, and returns a function that replays them all.
func replayInParts(f *fixture, n int) func() {
	var ids []string
	for i := range n {
		ids = append(ids, f.answer(f.order(i), refused))
	}
	f.list(api.RunQuery{})
	return func() {
		reported := 0
		result, err := api.InParts(f.Context(), api.Bulk{Shop: "hoa"}, f.ReplayAll, func(done, _ int) { reported = done })
		require.NoError(f, err)
		require.Equal(f, ids, result.Runs)
		require.Equal(f, n, reported)
		require.Equal(f, n, f.status().Runs["new"])
	}
}

func TestBulkInPartsGoesOldestFirst(t *testing.T) { replayInParts(setUp(t), 130)() }

func BenchmarkReplayTenThousand(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		replay := replayInParts(setUp(b), 10_000)
		b.StartTimer()
		replay()
	}
}
