package destination

import (
	"fmt"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

// maxEach bounds the calls of one `each` step.
const maxEach = 1000

// PrepareStep renders all that a step may send: one call or one for each item, and a write's lookup if it has one.
func PrepareStep(to *config.Destination, step *config.Step, scope expr.Scope) (calls []*Request, lookup *Request, err error) {
	items := []any{nil}
	if step.Each != nil {
		if items, err = step.Each.AllToSend(scope.Record, scope); err != nil {
			return nil, nil, err
		}
		if len(items) > maxEach {
			return nil, nil, fmt.Errorf("`each` gave %d items, and the limit is %d", len(items), maxEach)
		}
	}
	for _, scope.Item = range items {
		call, err := Prepare(to, step, scope)
		if err != nil {
			return nil, nil, err
		}
		calls = append(calls, call)
	}
	if step.Lookup != nil && !step.Reads(to) {
		lookup, err = prepareLookup(calls[0], step)
	}
	return calls, lookup, err
}
