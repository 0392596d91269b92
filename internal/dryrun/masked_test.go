package dryrun_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/dryrun"
	"github.com/motlan/motlan/internal/store/bus"
)

func TestAStoredEventIsMaskedInTheReadBeforeAWrite(t *testing.T) {
	t.Parallel()
	const phone = "0903112233"
	c := configtest.Load(t, configtest.Edit("#step", `before: {path: '/customers/\(.customer.phone)', result: .tags, example: '[]'}
        method: PUT
        path: '/orders/\(.id)'
        body: {tags: '$before + ["packed"]'}`))
	f, found := flow.Find(c, "hoa-my", "slip")
	require.True(t, found)
	event := bus.Event{
		Shop: "hoa-my", Source: "web", Type: "orders/create", ReceivedAt: time.Now(),
		Body: []byte(`{"id": 1001, "customer": {"phone": "` + phone + `"}}`),
	}
	readOf := func(r dryrun.Result) string { return r.Records[0].Steps[0].Requests[0].Before.URL }
	require.Equal(t, "https://kho.example.vn/api/customers/"+phone, readOf(dryrun.Of(f, event)))

	masked := dryrun.OfStored(f, event)
	require.Contains(t, readOf(masked), "/customers/***")
	shown, err := json.Marshal(masked)
	require.NoError(t, err)
	require.NotContains(t, string(shown), phone)
}
