package expr

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// What gojq deletes from is what it has written to, so the result must have no object of the input.
func TestADeletionWritesToNothingShared(t *testing.T) {
	shared := map[string]any{"n": 1}
	vars := map[string]any{"gone": nil, "kept": shared}
	for _, source := range []string{
		`$vars | del(.gone)`, `$vars | delpaths([["gone"]])`, `$vars | .gone |= empty`, `$vars | .[] |= values`,
		`$vars | map_values(values)`, `{gone: null, kept: 1} | .[] |= (values | $vars.kept)`,
		`{gone: null, kept: 1} | map_values(values | $vars.kept)`,
		`{gone: null, kept: 2} | walk(if . == 2 then $vars.kept else values end)`,
	} {
		for _, p := range []purpose{forReading, forSending, forMatching, forKeys} {
			values, err := MustCompile(source).run(p, nil, Scope{Vars: vars})
			require.NoError(t, err, source)
			require.Equal(t, `[{"kept":{"n":1}}]`, Encode(values), source)
			require.NotEqual(t, reflect.ValueOf(shared).Pointer(), reflect.ValueOf(At(values[0], "kept")).Pointer(), source)
		}
	}
}

func TestATimeKeepsItsZoneThroughADeletion(t *testing.T) {
	got, err := MustCompile(`{at: (0 | localtime), x: 1} | del(.x) | .at | strftime("%H %z")`).
		One(nil, Scope{Zone: time.FixedZone("", 7*3600)})
	require.NoError(t, err)
	require.Equal(t, "07 +0700", got)
}
