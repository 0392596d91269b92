package flow

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Ledgers store the fingerprint, so it is that of the whole JSON, whether or not that is ever held.
func TestTheCallsOfAReadAreComparedAsOneText(t *testing.T) {
	l := newLife(t, `    steps: [{name: ask, to: kho, path: /ask, read_only: true, when: .id > 0, each: ".lines[]", body: {line: $item, note: .note}}]`)
	for note, isShown := range map[string]bool{"short": true, strings.Repeat("x", maxShown): false} {
		r := &pb.Run{Input: &pb.Input{Record: fmt.Sprintf(`{"id":1,"lines":[7,8],"note":%q}`, note)}}
		whole := fmt.Sprintf(`{"each":[{"body":{"line":7,"note":%[1]q},"path":"/ask"},{"body":{"line":8,"note":%[1]q},"path":"/ask"}],"when":true}`, note)
		view := l.flow.Plan()[0].Evaluator.For(r, l.now).View("")
		require.Equal(t, run.Fingerprint(whole), view.Sent.Fingerprint)
		require.Equal(t, isShown, view.Shown == whole)
		require.Equal(t, isShown, view.Shown != "")
	}
}
