package firsthour

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/drill"
	"github.com/motlan/motlan/internal/dryrun"
)

// withEveryKindOfStep is a user with testdata/life.yaml, and samples for it.
func withEveryKindOfStep(t *testing.T) *user {
	u := newUser(t)
	config, err := os.ReadFile("testdata/life.yaml")
	require.NoError(t, err)
	u.write("motlan.yaml", string(config))
	const a, b, c = `{"id": 1, "sku": "A", "quantity": 2}`, `{"id": 2, "sku": "B", "quantity": 1}`, `{"id": 3, "sku": "C", "quantity": 1}`
	order := func(name string, id, day, total int, items, more string) {
		u.write(name, fmt.Sprintf(`{"id": %d, "name": "#%[1]d", "customer": {"id": 7}, "updated_at": "2027-01-0%dT02:00:00Z",
			"total_price": %d, "financial_status": "pending", "line_items": [%s]%s}`, id, day, total, items, more))
	}
	order("order.json", 1, 1, 30_000_000, a+","+b, "")
	order("edited.json", 1, 2, 31_000_000, strings.Replace(a, ": 2", ": 5", 1)+","+c, "")
	order("shipped.json", 1, 3, 31_000_000, a, `, "shipped": true, "cancelled_at": "2027-01-03T02:00:00Z"`)
	order("other.json", 2, 1, 5, c, "")
	u.write("picked.json", `{"Status": "picked", "ClientOrderCode": "1", "OrderCode": "G1"}`)
	return u
}

// tried returns a line for each record: its outcome, its steps, and what is left to a person.
func (u *user) tried(wantCode int, args string) (lines []string, series dryrun.Series) {
	u.Helper()
	require.NoError(u, json.NewDecoder(strings.NewReader(u.run(wantCode, "motlan try --json "+args))).Decode(&series))
	for _, result := range series.Samples {
		for _, record := range result.Records {
			words := []string{record.Outcome}
			for _, step := range record.Steps {
				word := step.Name + strings.NewReplacer(`"`, "").Replace(step.Item)
				switch {
				case step.Wait != nil:
					word += ":" + step.Wait.End
				case len(step.Requests) == 0:
					word += ":unsent"
				case step.Correction != "":
					word += ":" + step.Correction
				}
				words = append(words, word)
			}
			for _, difference := range record.Differences {
				words = append(words, "person:"+difference.Step)
			}
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines, series
}

func TestTryFollowsAnOrderThroughItsSamples(t *testing.T) {
	u := withEveryKindOfStep(t)
	lines, series := u.tried(0, "order order.json edited.json order.json other.json orders/cancelled=shipped.json")
	require.Equal(t, []string{
		"runs customer7 boss:assumed slip lines[1,A] lines[2,B] tell picked:open",
		"kept boss:assumed slip:amend lines[2,B]:undo lines[1,A]:amend lines[3,C] person:tell",
		"stale person:tell",
		"runs customer7:unsent boss:unsent slip lines[3,C] tell picked:open",
		"cancels lines[3,C]:undo lines[1,A]:undo slip:unsent person:slip person:tell",
	}, lines)
	edit, cancellation := series.Samples[1].Records[0], series.Samples[4].Records[0]
	require.Equal(t, "orders/updated", edit.Type)
	require.Contains(t, string(edit.Steps[3].Requests[0].JSON), `"quantity": 3`)
	require.Contains(t, string(cancellation.Steps[1].Requests[0].JSON), `"quantity": -5`)
	u.shows(t, u.run(0, "motlan try order order.json edited.json"), []string{
		"  Left to a person: tell", `    before   {"text":"Gói #1 30000000"}`, `    after    {"text":"Gói #1 31000000"}`,
		"    stops    … ghn=FILE",
	})

	const rest = "picked:met track paid:late remind week:assumed morning:assumed"
	lines, _ = u.tried(0, "order order.json ghn=picked.json")
	require.Equal(t, "resumes "+rest, lines[1])
	lines, _ = u.tried(0, "order ghn=picked.json orders/updated=edited.json order.json")
	require.Equal(t, []string{"kept", "kept", "runs customer7 boss:assumed slip lines[1,A] lines[3,C] tell " + rest}, lines)
}

func TestTryComparesWithTheRecordThatAFinishedRunDropped(t *testing.T) {
	u := started(t, "")
	u.write("noted.json", strings.NewReplacer("T02:", "T03:", `"name"`, `"note": "Gọi trước", "name"`).Replace(u.read("sample.json")))
	u.write("edited.json", strings.NewReplacer("T02:", "T04:", `"quantity": 2`, `"quantity": 5`).Replace(u.read("sample.json")))
	u.write("a=0.json", strings.NewReplacer("T02:", "T05:", `"quantity": 2`, `"quantity": 0`).Replace(u.read("sample.json")))
	lines, _ := u.tried(1, "stock-slip sample.json noted.json edited.json a=0.json")
	require.Equal(t, []string{"runs slip", "duplicate", "changes slip:amend", "dead"}, lines)
}

func TestInitWritesNoSlipForADraftACancelledOrAnEmptyOrder(t *testing.T) {
	for name, c := range map[string]struct{ platform, old, replacement, outcome string }{
		"haravan cancelled":     {"haravan", `"cancelled_at": null`, `"cancelled_at": "2027-01-05T02:00:00Z"`, "cancels"},
		"sapo cancelled":        {"sapo", `"cancelled_on": null`, `"cancelled_on": "2027-01-05T02:00:00Z"`, "cancels"},
		"shopify cancelled":     {"shopify", `"cancelled_at": null`, `"cancelled_at": "2027-01-05T02:00:00Z"`, "cancels"},
		"woocommerce cancelled": {"woocommerce", "processing", "cancelled", "cancels"},
		"kiotviet cancelled":    {"kiotviet", "Đã xác nhận", "Đã hủy", "cancels"},
		"woocommerce draft":     {"woocommerce", "processing", "checkout-draft", "ignored"},
		"kiotviet draft":        {"kiotviet", "Đã xác nhận", "Phiếu tạm", "ignored"},
		"haravan empty":         {"haravan", `"line_items": [`, `"line_items": [], "was": [`, "dead"},
		"shopify empty":         {"shopify", `"current_quantity": 2`, `"current_quantity": 0`, "dead"},
		"woocommerce empty":     {"woocommerce", `"line_items": [`, `"line_items": [], "was": [`, "dead"},
		"kiotviet empty":        {"kiotviet", `"OrderDetails": [`, `"OrderDetails": [], "Was": [`, "dead"},
	} {
		t.Run(name, func(t *testing.T) {
			u := started(t, "--platform "+c.platform)
			u.write("first.json", u.read("sample.json"))
			u.edit("first.json", c.old, c.replacement)
			code := 0
			if c.outcome == "dead" {
				code = 1
			}
			lines, _ := u.tried(code, "stock-slip first.json sample.json")
			require.Equal(t, c.outcome, lines[0])
			require.Equal(t, c.outcome == "ignored", lines[1] == "runs slip", "only a draft gets its slip later: %s", lines[1])
		})
	}
}

func stepsOf(result drill.Result) (lines []string) {
	for _, change := range result.Changes {
		lines = append(lines, fmt.Sprint(change.Number, change.Steps))
	}
	return lines
}

func TestDrillPlaysAFlowWithEveryKindOfStep(t *testing.T) {
	u := withEveryKindOfStep(t)
	require.Contains(t, u.run(1, "motlan drill order order.json"), "add one as ghn=FILE")
	result, _ := u.drill(0, "order order.json ghn=picked.json")
	require.Equal(t, map[string]int{"customer": 1, "slip": 1, "lines": 2, "tell": 1, "track": 1}, result.Failures[1].Writes)
	require.Equal(t, "[{customer person} {slip lookup} {lines lookup} {tell person} {track person} {remind not_reached}]",
		fmt.Sprint(result.LostReplies))
	require.Equal(t, []string{
		"7 [{customer shared} {slip amended} {lines amended} {tell person} {track ignored} {remind not_reached}]",
		"8 [{customer shared} {slip undone} {lines undone} {tell person} {track ignored} {remind not_reached}]",
		"9 [{customer unaffected} {slip newest} {lines newest} {tell newest} {track unaffected} {remind not_reached}]",
	}, stepsOf(result))
}

func TestDrillSaysWhatAFlowLacksForAnOrdersLife(t *testing.T) {
	for name, c := range map[string]struct {
		file, old, replacement string
		code                   int
		shown                  []string
	}{
		"undo":    {"motlan.yaml", "undo:", "#", 0, []string{"     step    slip: amended", "     step    slip: left to a person: …"}},
		"version": {"sample.json", "updated_at", "other", 0, []string{"! 9. …", "     step    slip: ends with the older version"}},
		"cancel":  {"motlan.yaml", "key: .id", "key: .id\n    cancel_when: false", 0, []string{"- 8. …", "     skipped … `cancel_when` …"}},
		"broken":  {"motlan.yaml", `$steps.slip.id`, `$steps.slip.code`, 1, []string{"✗ 7. …", "     why     … `$steps.slip.code` …", "✓ 8. …"}},
	} {
		t.Run(name, func(t *testing.T) {
			u := started(t, "")
			u.edit(c.file, c.old, c.replacement)
			u.shows(t, u.run(c.code, "motlan drill stock-slip sample.json"), append(c.shown, "Failures survived: 6/6"))
		})
	}
}
