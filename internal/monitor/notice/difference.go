package notice

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// These keep a change to a short message. The run's page has the rest.
const (
	maxDifferences = 5
	maxFields      = 5
	maxField       = 60
)

// differences has a line for each way in which the destinations differ from the order.
func (a Author) differences(r *pb.Run) (lines []string) {
	masker, more := flow.ResultMasker(a.config, r, flow.Stored(r.Input.GetRecord())), 0
	add := func(step string, d *pb.Difference) {
		switch {
		case d.GetManual() == 0:
		case len(lines) == maxDifferences:
			more++
		default:
			v := values{Step: flow.StepName(a.config, r.Shop, r.Flow, step), Detail: changedFields(d, masker)}
			v.Reason = a.text("differs."+strings.ToLower(strings.TrimPrefix(d.Cause.String(), "MISMATCH_")), v)
			if line := a.text("differs.line", v); !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	add("", r.Difference)
	for s := range run.Units(r) {
		add(s.Name, s.Difference)
	}
	if more > 0 {
		lines = append(lines, a.text("differs.more", values{Count: more}))
	}
	return lines
}

var amount = regexp.MustCompile(`^-?\d{1,12}(\.\d{1,6})?$`)

// changedFields names the fields of an edit, with the values of those that are amounts. The run's page has the rest.
func changedFields(d *pb.Difference, masker *mask.Masker) string {
	if d.Cause != pb.Mismatch_MISMATCH_EDITED || d.Before == "" || d.After == "" {
		return ""
	}
	var fields []string
	compare(nil, masker.Names(flow.Stored(d.Before)), masker.Names(flow.Stored(d.After)), func(path []string, before, after any) {
		isShown := func(value any) bool {
			nested := value
			for _, name := range slices.Backward(path) {
				nested = map[string]any{name: nested}
			}
			text := expr.Text(value)
			return amount.MatchString(text) && expr.Encode(masker.Sent(nested)) == expr.Encode(nested)
		}
		field := mask.Clip(masker.Reason(path[len(path)-1]), maxField)
		if isShown(before) && isShown(after) {
			field += " " + expr.Text(before) + " → " + expr.Text(after)
		}
		if len(fields) <= maxFields && !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	})
	if len(fields) > maxFields {
		fields[maxFields] = "…"
	}
	return strings.Join(fields, ", ")
}

// compare calls differs with each value that differs, and the names of the fields that it is under.
func compare(path []string, before, after any, differs func(path []string, before, after any)) {
	oldObject, wasObject := before.(map[string]any)
	newObject, isObject := after.(map[string]any)
	oldList, wasList := before.([]any)
	newList, isList := after.([]any)
	switch {
	case wasObject && isObject:
		both := maps.Clone(oldObject)
		maps.Copy(both, newObject)
		for _, name := range slices.Sorted(maps.Keys(both)) {
			compare(append(path, name), oldObject[name], newObject[name], differs)
		}
	case wasList && isList && len(oldList) == len(newList):
		for i := range oldList {
			compare(path, oldList[i], newList[i], differs)
		}
	case len(path) > 0 && expr.Encode(before) != expr.Encode(after):
		differs(path, before, after)
	}
}
