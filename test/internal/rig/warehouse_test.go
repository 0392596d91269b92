package rig

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWarehouseWritesTwiceUnlessItHonoursKeys(t *testing.T) {
	const order = "8202522731445525543"
	for honours, slips := range map[bool]int{false: 2, true: 1} {
		w := New(t).Warehouse
		if honours {
			HonourKeys(w)
		}
		for range 2 {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, w.URL+"/slips", strings.NewReader(`{"order": `+order+`}`))
			require.NoError(t, err)
			request.Header.Set("Idempotency-Key", "same")
			response, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
		}
		require.Len(t, w.Slips("slips", order), slips)
		require.Equal(t, 2, w.Posts("slips", order))
	}
}
