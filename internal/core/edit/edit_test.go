package edit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/expr"
)

func decode(t *testing.T, text string) any {
	value, err := expr.Decode([]byte(text))
	require.NoError(t, err)
	return value
}

func TestEditsTurnTheOldRecordIntoTheNew(t *testing.T) {
	const before = `{"gone":null,"id":12345678901234567890,"items":[{"sku":"A"},{"sku":"B"}],"tags":["x"]}`
	const after = `{"id":12345678901234567890,"items":[{"sku":"A"},{"sku":"C"}],"new":{"a":1},"tags":["x","y"]}`
	edits, all := Between(decode(t, before), decode(t, after))
	require.True(t, all)
	var listed []string
	for _, e := range edits {
		listed = append(listed, strings.Join(e.Path, ".")+" "+e.Before+">"+e.After)
	}
	require.Equal(t, []string{"gone null>", `items.1.sku "B">"C"`, `new >{"a":1}`, `tags ["x"]>["x","y"]`}, listed)

	record := decode(t, before)
	require.True(t, Apply(record, edits))
	require.Equal(t, after, expr.Encode(record))
	require.False(t, Apply(record, edits), "they are not edits of this record")
}

func TestAnEditThatIsTooLargeIsLeftOut(t *testing.T) {
	edits, all := Between(decode(t, `{"a":"","b":1}`), decode(t, `{"a":"`+strings.Repeat("x", maxSize)+`","b":2}`))
	require.False(t, all)
	require.Len(t, edits, 1)
}
