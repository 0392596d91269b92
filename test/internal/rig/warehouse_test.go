package rig

import (
	"net/http"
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
			_, _, err := Fetch(t.Context(), http.MethodPost, w.URL+"/slips", http.Header{"Idempotency-Key": {"same"}}, `{"order": `+order+`}`)
			require.NoError(t, err)
		}
		require.Len(t, w.Slips("slips", order), slips)
		require.Equal(t, 2, Posts(w, "slips", order))
	}
}
