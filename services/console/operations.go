package console

import (
	"context"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/poll"
	"github.com/motlan/motlan/internal/reconcile"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/services/console/user"
)

// catchUpWait is how long a list waits for the index before it answers with what there is.
const catchUpWait = 3 * time.Second

// operations holds the API's operations on runs, events and destinations.
type operations struct {
	Options
	reconciler *reconcile.Reconciler
	poller     *poll.Poller
	users      *user.Directory
	// reloading lets each reload name its own changes.
	reloading sync.Mutex
	// keyless lets one replay of a keyless run proceed at a time, since it spans several runs.
	keyless sync.Mutex
	// planning is held while a plan is made.
	planning sync.Mutex
	erasing  sync.Mutex
}

// catchUp lets a caller see its own decisions in the index.
func (o *operations) catchUp(ctx context.Context) api.Freshness {
	ctx, cancel := context.WithTimeout(ctx, catchUpWait)
	defer cancel()
	if len(o.Config.Get().Shops) == 1 { // it has no neighbour's flood to overtake
		return api.Freshness{Stale: o.Index.CatchUp(ctx) != nil}
	}
	all, _ := o.Index.CatchUpInTurn(ctx)
	return api.Freshness{Stale: !all}
}

func (o *operations) limits() bus.Limits { return o.Bus.Limits(o.Config.Get().Server.MaxBody) }

func filtered[T any](list []T, wanted func(T) bool) (kept []T) {
	for _, item := range list {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// matches reports whether a value passes one field of a filter. A zero field passes every value.
func matches[T comparable](field, value T) bool { return field == *new(T) || field == value }
