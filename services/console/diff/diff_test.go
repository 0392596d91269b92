package diff

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
)

func TestFields(t *testing.T) {
	side := func(text string) *Side {
		if text == "" {
			return nil
		}
		value, err := expr.Decode([]byte(text))
		require.NoError(t, err)
		return &Side{value, mask.New(nil, nil, &mask.Choice{Wording: []string{"a b c d"}}).Sent(value)}
	}
	shown := func(s *Side) string {
		if s == nil {
			return "-"
		}
		return expr.Text(s.Shown)
	}
	for name, c := range map[string]struct{ before, after, want string }{
		"nothing":          {`{"a": [1]}`, `{"a": [1]}`, ""},
		"fields":           {`{"a": 1, "b": 2, "c": 3}`, `{"b": 2, "c": 4, "d": 5}`, "a 1 -; c 3 4; d - 5"},
		"one side":         {`{"a": {"b": 1}, "c": [2]}`, "", "a.b 1 -; c.1 2 -"},
		"another type":     {`{"a": 1}`, `{"a": {"b": 2}}`, "a 1 -; a.b - 2"},
		"masked":           {`{"phone": "0901"}`, `{"phone": "0902"}`, "phone *** ***"},
		"first line gone":  {`[{"sku": "A"}, {"sku": "B", "n": 1}, {"sku": "C"}]`, `[{"sku": "B", "n": 2}, {"sku": "C"}]`, "B.n 1 2; A.sku A -"},
		"one sku twice":    {`[{"sku": "A", "n": 1}, {"sku": "A", "n": 2}]`, `[{"sku": "A", "n": 3}, {"sku": "A", "n": 1}]`, "A.n 2 3"},
		"no identity":      {`["a", "b", "c"]`, `["b", "d"]`, "2 a d; 3 c -"},
		"reordered":        {`["a", "b"]`, `["b", "a"]`, "1 a b; 2 b a"},
		"a masked line id": {`{"contact": [{"code": "Lan", "n": 1}]}`, `{"contact": [{"code": "Lan", "n": 2}]}`, "contact.***.n 1 2"},
	} {
		var got []string
		for _, change := range Fields(side(c.before), side(c.after)) {
			got = append(got, strings.Join(change.Path, ".")+" "+shown(change.Before)+" "+shown(change.After))
		}
		require.Equal(t, c.want, strings.Join(got, "; "), name)
	}
}
