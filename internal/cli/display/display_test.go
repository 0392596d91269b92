package display_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/cli/display"
)

func TestAnOrdersTextCannotControlTheTerminal(t *testing.T) {
	const text = "a\x1b[2J\u009b\u202e\r\n\tforged"
	r := api.Run{Key: text, Label: text, Reason: text, Owner: text, State: "dead"}
	value := json.RawMessage("\"\u009b\u202e\"")
	detail := api.RunDetail{
		Run: r, Record: value, Decisions: []api.Decision{{By: text, Note: text}},
		Steps: []api.Step{{Result: value, Attempts: []api.Attempt{{Reason: text}}}},
	}
	var out strings.Builder
	display.Runs(&out, api.RunList{Runs: []api.Run{r}})
	display.Run(&out, detail)
	display.Decided(&out, detail)
	display.Bulk(&out, display.BulkOutcome{BulkResult: api.BulkResult{Skipped: []api.Skipped{{Reason: text}}}}, "replayed", false)
	display.Destination(&out, "hoa", api.DestinationStatus{Shut: []api.Shut{{Kind: "pause", By: text, Note: text}}})
	require.Contains(t, out.String(), "forged")
	require.False(t, strings.ContainsAny(out.String(), "\x1b\u009b\u202e\r\t"), out.String())
	require.NotRegexp(t, `\n *forged`, out.String())
}
