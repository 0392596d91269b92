package console_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/display"
)

func TestTheSharesOfOrdersAndOfRunsHaveDifferentNames(t *testing.T) {
	f := setUp(t, "flows: [slip]", "flows: [slip, copy]", "  mai: {extends: base}", "",
		"\nflows:\n", "\nflows:\n  copy: {on: {source: web, events: [created]}, key: .id, steps: [{name: copy, to: kho, body: .}]}\n")
	f.answer(f.order(1), refused) // in one of its two flows

	var printed strings.Builder
	display.Status(&printed, f.status())
	require.Regexp(t, `RUNS THAT NEEDED A PERSON.*\n.* 50\.0%`, printed.String())
	require.Contains(t, f.hire("Lan", "viewer", "hoa").get("/").text, "<span>Orders that needed a person</span><strong>100")
}
