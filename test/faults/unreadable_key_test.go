package faults_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestKeysThatAreNotUTF8DoNotMerge(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	site.Serve()
	for _, key := range []string{"C\xe0-1", "C\xe1-1"} { // Cà and Cá in Windows-1252, which nothing declares
		site.Send(standin.Webhook{Topic: "orders/create", Body: []byte(`{"id": "` + key + `"}`)})
	}
	site.AwaitIdle()
	require.Zero(t, rig.TotalSlips(site.Warehouse))
	for _, dead := range site.AwaitRuns("state=dead", 2) {
		require.Contains(t, dead.Reason, "not UTF-8")
	}
}
