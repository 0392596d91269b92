// Package retry waits and repeats, in a way that a shutdown can interrupt.
package retry

import (
	"context"
	"time"
)

// Until calls try until it returns true or ctx ends, and sleeps for pause between the calls.
// It always makes the first call, even if ctx has ended.
func Until(ctx context.Context, pause time.Duration, try func() (done bool)) {
	for !try() {
		if !Sleep(ctx, pause) {
			return
		}
	}
}

// Sleep waits for d, and returns false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
