package expr

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// compare applies a comparison operator. It returns a boolean or an error.
func (e *evaluation) compare(op gojq.Operator, left, right any) any {
	if op == gojq.OpEq || op == gojq.OpNe {
		return e.equal(left, right) == (op == gojq.OpEq)
	}
	switch order, err := e.order(left, right); {
	case err != nil:
		return err
	case order < 0:
		return op == gojq.OpLt || op == gojq.OpLe
	case order > 0:
		return op == gojq.OpGt || op == gojq.OpGe
	}
	return op == gojq.OpLe || op == gojq.OpGe
}

// equal takes "31" for 31. Two texts are equal only as text, since "007" and "7" may be different codes.
func (e *evaluation) equal(left, right any) bool {
	switch left := left.(type) {
	case []any:
		right, isList := right.([]any)
		return isList && slices.EqualFunc(left, right, e.equal)
	case map[string]any:
		right, isObject := right.(map[string]any)
		return isObject && maps.EqualFunc(left, right, e.equal)
	}
	if !isNumber(left) && !isNumber(right) {
		return gojq.Compare(left, right) == 0
	}
	x, leftOK := asNumber(left)
	y, rightOK := asNumber(right)
	return leftOK && rightOK && e.orderNumbers(x, y) == 0
}

func (e *evaluation) order(left, right any) (int, error) {
	x, leftOK := asNumber(left)
	y, rightOK := asNumber(right)
	leftText, leftIsText := left.(string)
	rightText, rightIsText := right.(string)
	switch {
	case leftOK && rightOK:
		return e.orderNumbers(x, y), nil
	case leftIsText && isNumber(right), rightIsText && isNumber(left):
		return 0, notANumber(leftText + rightText)
	case leftIsText && rightIsText && isAmount(leftText) && isAmount(rightText):
		return 0, notANumber(leftText, rightText)
	case leftIsText && rightIsText:
		return strings.Compare(leftText, rightText), nil
	}
	leftList, leftIsList := left.([]any)
	rightList, rightIsList := right.([]any)
	if !leftIsList || !rightIsList {
		return gojq.Compare(left, right), nil
	}
	for i := range min(len(leftList), len(rightList)) {
		if order, err := e.order(leftList[i], rightList[i]); order != 0 || err != nil {
			return order, err
		}
	}
	return cmp.Compare(len(leftList), len(rightList)), nil
}

func (e *evaluation) orderNumbers(left, right any) int {
	x, leftOK := e.decimal(left)
	y, rightOK := e.decimal(right)
	if !leftOK || !rightOK {
		return gojq.Compare(left, right)
	}
	return x.Cmp(&y.Decimal)
}

// sortKeys returns keys that jq sorts as order would. It decides for all the keys at once, because a sort needs one
// order: texts are read as numbers only if all of them hold one. Keys that are lists are taken column by column.
//
// For grouping, texts keep their identity and their order, unless there is a number among them.
func sortKeys(keys []any, grouping bool) ([]any, error) {
	keys = slices.Clone(keys)
	if err := sortKeysOfLists(keys, grouping); err != nil {
		return nil, err
	}
	hasNumber := slices.ContainsFunc(keys, isNumber)
	hasWords := slices.ContainsFunc(keys, func(key any) bool {
		text, isText := key.(string)
		return isText && text != "" && !isAmount(text)
	})
	if !hasNumber && (grouping || hasWords) {
		return keys, nil
	}
	for i, key := range keys {
		text, isText := key.(string)
		switch number, ok := asNumber(key); {
		case ok:
			keys[i] = number
		case text == "" && isText && !hasNumber:
			keys[i] = true // sorts just before the numbers, as empty text does before other text
		case isText && !grouping && len(keys) > 1:
			return nil, notANumber(text)
		}
	}
	return keys, nil
}

func sortKeysOfLists(keys []any, grouping bool) error {
	var rows [][]any
	for i, key := range keys {
		if list, isList := key.([]any); isList {
			list = slices.Clone(list)
			keys[i], rows = list, append(rows, list)
		}
	}
	for position := 0; ; position++ {
		if rows = slices.DeleteFunc(rows, func(row []any) bool { return len(row) <= position }); len(rows) == 0 {
			return nil
		}
		column := make([]any, len(rows))
		for i, row := range rows {
			column[i] = row[position]
		}
		column, err := sortKeys(column, grouping)
		if err != nil {
			return err
		}
		for i, row := range rows {
			row[position] = column[i]
		}
	}
}
