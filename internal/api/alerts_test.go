package api_test

import (
	"reflect"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/monitor/check"
)

func TestTheSchemaListsEveryKindOfAlert(t *testing.T) {
	schema := huma.NewMapRegistry("#/", huma.DefaultSchemaNamer).Schema(reflect.TypeFor[api.Alert](), false, "")
	kinds := schema.Properties["kind"].Enum
	require.Len(t, kinds, len(check.All()))
	require.Subset(t, kinds, []any{
		"silence", "ignored", "dead_letters", "oldest", "error_rate", "breaker", "budget", "credit", "signatures",
		"backlog", "storage", "reconcile", "watchdog",
	})
}
