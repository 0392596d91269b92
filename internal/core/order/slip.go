package order

import (
	"slices"
	"strings"
	"unicode"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	maxSlips = 20
	// minCode tells a slip's `code` from a status such as 0 or 200.
	minCode = 4
)

// Names are in lower case and without underscores, best first.
var (
	wrappers  = []string{"data", "result", "slip", "invoice", "order"}
	slipNames = []string{"invoiceno", "invoicenumber", "invno", "refno", "sophieu", "slip", "code", "number", "no", "id"}
)

// Slips lists the numbers that destinations gave to a run's first writes. A value of `once` is no one order's.
func Slips(r *pb.Run) (slips []string) {
	read := 0
	for s := range run.Units(r) {
		if !run.Written(s) || s.Shared || s.Result == "" {
			continue
		}
		result, _ := expr.Decode([]byte(s.Result)) // the writer encoded it
		if slip := slipIn(result, 0); slip != "" && slip != r.Key && !slices.Contains(slips, slip) {
			slips = append(slips, slip)
		}
		if read++; read == maxSlips {
			break
		}
	}
	return slips
}

func slipIn(result any, depth int) string {
	if rows, _ := result.([]any); len(rows) == 1 { // as a statement returns
		result = rows[0]
	}
	object, _ := result.(map[string]any)
	if len(object) == 0 || depth > 2 {
		return ""
	}
	fields := make(map[string]any, len(object))
	for name, value := range object {
		fields[strings.ToLower(strings.ReplaceAll(name, "_", ""))] = value
	}
	for _, name := range wrappers {
		if slip := slipIn(fields[name], depth+1); slip != "" {
			return slip
		}
	}
	for _, name := range slipNames {
		if slip := textAt(fields, name); isNumber(slip) && (name != "code" || len(slip) >= minCode) {
			return slip
		}
	}
	return ""
}

// isNumber takes only what masking would show as an id, since viewers see it and search by it.
func isNumber(text string) bool {
	return len(text) <= maxCode && strings.ContainsAny(text, "123456789") && !strings.ContainsFunc(text, unicode.IsSpace) &&
		mask.IsCode(text)
}
