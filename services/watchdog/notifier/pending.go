package notifier

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// maxTelling is how many shops' runs are read at once.
	maxTelling = 8
	// A shop's notices are a flood once there are more than floodBurst, and one for each floodInterval.
	floodBurst    = 3
	floodInterval = 30 * time.Second
)

// Pause is the time between two calls of Pending. At rest the index follows the ledger no faster.
func Pause(c *config.Config) time.Duration { return min(3*time.Second, c.Watchdog.Every.Duration) }

// Pending tells of each order that changed after it was written, and asks for each open approval. No message
// announces those, so the index lists them. It goes on after a failure, and returns the first.
func (nf *Notifier) Pending(ctx context.Context, c *config.Config) error {
	places := fair.NewBudget(fair.Limits{Shared: maxTelling})
	return fair.Pass[string]{
		Shops: len(c.Shops), Every: Pause(c), ShopOf: run.ShopOf,
		List: func() ([]string, error) { return nf.Index.PendingNotices(ctx) },
		Work: func(shop string, ids []string) (first error) {
			for _, id := range ids {
				place, err := places.Acquire(ctx, shop, 1)
				if err != nil {
					return err
				}
				first = cmp.Or(first, kv.IgnoreNotFound(nf.tellPending(ctx, c, id)))
				place.Release()
			}
			return first
		},
	}.Run()
}

// inFlood counts one more of a shop's notices about single orders, and reports whether they come too fast.
func (nf *Notifier) inFlood(shop string) bool {
	pace, _ := nf.paces.LoadOrStore(shop, rate.NewLimiter(rate.Every(floodInterval), floodBurst))
	return !pace.(*rate.Limiter).Allow()
}

// tellPending gives each notice an id that is the same from any watchdog, so that the stream drops a copy.
func (nf *Notifier) tellPending(ctx context.Context, c *config.Config, id string) error {
	e, err := nf.Ledger.Get(ctx, id)
	if err != nil {
		return err
	}
	author := notice.For(c, c.ShopByID(e.Shop))
	if run.NeedsChangeNotice(e.Run) {
		n := author.Changed(e.Run)
		n.Id = fmt.Sprintf("%s.%d", id, e.Change.At.AsTime().UnixNano())
		err = nf.tell(ctx, id, n, func(r *pb.Run) (same bool) {
			if same = proto.Equal(r.Change, e.Change); same {
				r.Change.Told = true
			}
			return same
		})
	}
	if err != nil || !run.NeedsApprovalNotice(e.Run) {
		return err
	}
	asked := run.OpenApproval(e.Run)
	n := author.Approval(e.Run, asked)
	n.Id = fmt.Sprintf("%s.%s.%d", id, asked.Name, asked.Since.AsTime().UnixNano())
	return nf.tell(ctx, id, n, func(r *pb.Run) (same bool) {
		s := run.FindStep(r, asked.Name)
		if same = proto.Equal(s.GetQuestion(), asked.Question) && proto.Equal(s.Since, asked.Since); same {
			s.Question.Told = true
		}
		return same
	})
}

// tell queues a notice, and then has mark note it in the run, unless the run has moved on.
func (nf *Notifier) tell(ctx context.Context, id string, n *pb.Notice, mark func(*pb.Run) bool) error {
	n.InFlood = nf.inFlood(run.ShopOf(id))
	if err := nf.Alerts.Publish(ctx, n); err != nil {
		return err
	}
	_, err := nf.Ledger.Change(ctx, id, func(r *pb.Run) error {
		if !mark(r) {
			return ledger.ErrUnchanged
		}
		return nil
	})
	return err
}
