package console

import (
	"context"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/mirror"
	"github.com/motlan/motlan/internal/user"
)

// catchUpWait is how long a list waits for the index before it answers with what there is.
const catchUpWait = 3 * time.Second

// A desk holds the operations that people ask for.
type desk struct {
	Options
	users    *user.Directory
	memos    *alertstore.Store
	allGates mirror.Gates
	// keyless lets one replay of a keyless run proceed at a time, since it spans several runs.
	keyless sync.Mutex
}

// catchUp lets a caller see its own decisions in the index.
func (d *desk) catchUp(ctx context.Context) api.Freshness {
	ctx, cancel := context.WithTimeout(ctx, catchUpWait)
	defer cancel()
	return api.Freshness{Stale: d.Index.CatchUp(ctx) != nil}
}

func (d *desk) limits() bus.Limits { return d.Bus.Limits(d.Config.Get().Server.MaxBody) }
