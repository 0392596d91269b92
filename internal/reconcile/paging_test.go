package reconcile

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
)

func itself(item any) any { return item }

func TestAnItemPushedOntoTheNextPageIsTakenOnce(t *testing.T) {
	pages := map[string]page{"": {[]any{"a", "a", "b"}, "2"}, "2": {[]any{"b", "c", "a"}, ""}}
	var taken []any
	p := pager{func(_ context.Context, address string) (page, error) { return pages[address], nil }, itself}
	require.NoError(t, p.walk(t.Context(), "", func(items []any) error {
		taken = append(taken, items...)
		return nil
	}))
	require.Equal(t, []any{"a", "a", "b", "c", "a"}, taken)
}

func TestAnEndlessListEndsAtTheCap(t *testing.T) {
	asked := 0
	p := pager{func(context.Context, string) (page, error) {
		asked++
		return page{[]any{asked}, "more"}, nil
	}, itself}
	require.ErrorIs(t, p.walk(t.Context(), "", func([]any) error { return nil }), errTooLong)
	require.Equal(t, maxPages, asked)
}
