package health

import "context"

// A Hold waits while a process must not take up new work. It fails only if ctx ends first.
type Hold func(context.Context) error

// Wait calls the Hold. A nil one holds nothing.
func (h Hold) Wait(ctx context.Context) error {
	if h == nil {
		return nil
	}
	return h(ctx)
}
