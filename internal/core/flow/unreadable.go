package flow

import (
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// A Problem is why a polled item cannot be used. It is stored in the item, so that a replay meets it too.
type Problem string

// The problems.
const (
	NotNumber       Problem = "not_number"
	AmbiguousNumber Problem = "ambiguous_number"
	NotDate         Problem = "not_date"
	AmbiguousDate   Problem = "ambiguous_date"
	DigitsLost      Problem = "digits_lost"
	FormulaError    Problem = "formula_error"
	ShortYear       Problem = "short_year"
	MergedCell      Problem = "merged_cell"
	ExtraCell       Problem = "extra_cell"
	TotalRow        Problem = "total_row"
	RepeatedKey     Problem = "repeated_key"
	HiddenItem      Problem = "hidden_item"
	TooLarge        Problem = "too_large"
)

var problems = []Problem{
	NotNumber, AmbiguousNumber, NotDate, AmbiguousDate, DigitsLost, FormulaError, ShortYear, MergedCell,
	ExtraCell, TotalRow, RepeatedKey, HiddenItem, TooLarge,
}

// Mark notes the problem in an item, unless that has one already. at is a cell or some rows, and field the record's.
func (p Problem) Mark(item map[string]any, at, field string) {
	if item[config.UnreadableField] == nil {
		item[config.UnreadableField] = map[string]any{"problem": string(p), "at": at, "field": field}
	}
}

// problemMark returns what Mark has noted in an item. Those are Motlan's own words, and a person needs them to find the cell.
func (f Flow) problemMark(record any) []any {
	if mark := expr.At(record, config.UnreadableField); mark != nil && f.unreadable(record) != nil {
		return []any{mark}
	}
	return nil
}

// unreadable returns the refusal of an item that Mark has marked, or nil.
func (f Flow) unreadable(record any) *run.Refusal {
	text := func(name string) string { return expr.Text(expr.At(record, config.UnreadableField, name)) }
	if !f.Source().Descriptor.Polls || !slices.Contains(problems, Problem(text("problem"))) {
		return nil
	}
	var heading string
	if column := f.Source().Columns[text("field")]; column != nil {
		heading = column.From
	}
	return &run.Refusal{Class: run.ClassBusiness, Reason: phrase.New("poll.item."+text("problem"), "At", text("at"), "Heading", heading)}
}
