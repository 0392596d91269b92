package expr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/motlan/motlan/internal/expr"
)

func TestFieldNarrowsWhatIsRead(t *testing.T) {
	for source, want := range map[string]string{
		`{ref: .id, note: $step_key}`: ".id",
		`{"ref": .id, ref: $key}`:     "$key",
		`{ref, name}`:                 ".ref",
		`{name}`:                      "absent",
		`[]`:                          "absent",
		`.order | {ref: .id, name}`:   ".order.id",
		`.lines | add | {ref: $key}`:  "$key",
		`(.lines | add) as $sum | {ref: .id, $sum}`: ".id",
		`.order as $o | {ref: $o.id}`:               ".order.id",
		`def a: 1; {ref: .id, n: a}`:                ".id",
		`$vars.usual + {ref: $key}`:                 "$key",
		`{ref: $key} + {name}`:                      "$key",
		`[{ref: .a}, {ref: .b}]`:                    ".a.b",
		`[{ref: .a}, {}]`:                           "unknown",
		`$vars.usual + {name}`:                      "unknown",
		`{ref: $key} + .more`:                       "unknown",
		`{ref: $key, (.name): 1}`:                   "unknown",
		`{ref: $key} | del(.ref)`:                   "unknown",
		`$item`:                                     "unknown",
	} {
		got := ""
		switch field, known := expr.MustCompile(source).Field("ref"); {
		case !known:
			got = "unknown"
		case field == nil:
			got = "absent"
		default:
			for _, read := range field.Reads() {
				got += read.String()
			}
		}
		assert.Equal(t, want, got, source)
	}
}
