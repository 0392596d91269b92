package mask_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
)

func TestUnmask(t *testing.T) {
	const (
		stops = `[{"id":1,"n":1,"phone":"A"},{"id":2,"n":1,"phone":"B"}]`
		twins = `[{"phone":"A"},{"phone":"B"}]`
		note  = `{"note":"call 0912345678"}`
	)
	for name, c := range map[string]struct{ original, edited, want, refusedAt string }{
		"typed anew":          {`{"phone":"A"}`, `{"phone":"C"}`, `{"phone":"C"}`, ""},
		"removed":             {`{"phone":"A"}`, `{}`, `{}`, ""},
		"a whole text":        {note, `{"note":"***"}`, note, ""},
		"a field's name":      {`{"0912345678":{"qty":1}}`, `{"***1":{"qty":2}}`, `{"0912345678":{"qty":2}}`, ""},
		"an unknown name":     {`{"a":1}`, `{"***1":2}`, "", ".***1"},
		"JSON in a text":      {`{"d":"{\"qty\":1,\"x\":\"A\"}"}`, `{"d":"{\"qty\":2,\"x\":\"***\"}"}`, `{"d":"{\"qty\":2,\"x\":\"A\"}"}`, ""},
		"inside an edit":      {note, `{"note":"call *** at five"}`, "", ".note"},
		"the shop's own ***":  {`{"note":"*** sale"}`, `{"note":"*** big sale"}`, `{"note":"*** big sale"}`, ""},
		"an item removed":     {stops, `[{"id":2,"n":5,"phone":"***"}]`, `[{"id":2,"n":5,"phone":"B"}]`, ""},
		"an item added":       {stops, `[{"id":3,"phone":"***"}]`, "", "[0].phone"},
		"twins in place":      {twins, `[{"n":1,"phone":"***"},{"phone":"***"}]`, `[{"n":1,"phone":"A"},{"phone":"B"}]`, ""},
		"one of twins gone":   {twins, `[{"phone":"***"}]`, "", "[0].phone"},
		"of a changed shape":  {`{"a":{"phone":"A"}}`, `{"a":["***"]}`, "", ".a[0]"},
		"of a hidden subtree": {`{"customer":{"name":"A"}}`, `{"customer":"***"}`, "", ".customer"},
		"items reordered": {
			stops, `[{"id":2,"n":1,"phone":"***"},{"id":1,"n":9,"phone":"***"}]`,
			`[{"id":2,"n":1,"phone":"B"},{"id":1,"n":9,"phone":"A"}]`, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			original := flow.Stored(c.original)
			got, err := mask.New(nil, original, nil).Unmask(flow.Stored(c.edited), original)
			if c.refusedAt != "" {
				require.ErrorContains(t, err, c.refusedAt+" holds a mask")
				return
			}
			require.NoError(t, err)
			require.Equal(t, c.want, expr.Encode(got))
		})
	}
}
