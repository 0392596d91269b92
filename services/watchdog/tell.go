package watchdog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// tellDeath tells of a dead run at once if its cause is new, and else adds it to a later message.
func (w *watchdog) tellDeath(ctx context.Context, r *pb.Run) error {
	c := w.Config.Get()
	death := notice.Mention(c, r)
	key := strings.Join([]string{"deaths", r.Shop, r.Flow, death.Class.Name(), "_" + death.Step}, ".")
	if err := w.count(ctx, c, key, death); err != nil {
		return err
	}
	address := creatorOf(c, r)
	if address == "" || death.Class != run.ClassBusiness {
		return nil
	}
	death.ForCreator = true
	person := sha256.Sum256([]byte(strings.ToLower(address)))
	return w.count(ctx, c, fmt.Sprintf("%s.%x", key, person[:8]), death)
}

func (w *watchdog) count(ctx context.Context, c *config.Config, key string, death *pb.Mention) error {
	return w.store.Update(ctx, key, func(m *pb.Memo) bool {
		counted := alert.Count(m, death)
		return oweGroups(c, m, w.Bus.Now()) || counted
	})
}

// tellGroups sends the dead letters whose cause has been quiet for long enough.
func (p pass) tellGroups(ctx context.Context) (err error) {
	for key, m := range p.known {
		if len(m.Causes) > 0 && oweGroups(p.config, m.Memo, p.now) {
			err = errors.Join(err, p.store.Update(ctx, key, func(m *pb.Memo) bool { return oweGroups(p.config, m, p.now) }))
		}
	}
	return err
}

func oweGroups(c *config.Config, m *pb.Memo, now time.Time) bool {
	groups, changed := alert.Due(m, c.Watchdog.Every.Duration, now)
	for _, group := range groups {
		alertstore.Enqueue(m, notice.For(c, c.ShopByID(group.First[0].Shop)).DeadLetters(group))
	}
	return changed
}

// tellChange tells the shop that an order changed after it was written.
func (w *watchdog) tellChange(ctx context.Context, c *config.Config, id string) error {
	e, err := w.Ledger.Get(ctx, id)
	if err != nil || !run.OwesChangeNotice(e.Run) {
		return unlessGone(err)
	}
	n := notice.For(c, c.ShopByID(e.Shop)).Changed(e.Run)
	n.Id = fmt.Sprintf("%s.%d", id, e.Change.At.AsTime().UnixNano()) // the same from any watchdog
	if err := w.store.Publish(ctx, n); err != nil {
		return err
	}
	_, err = w.Ledger.Change(ctx, id, func(r *pb.Run) error {
		if !proto.Equal(r.Change, e.Change) {
			return ledger.ErrUnchanged
		}
		r.Change.Told = true
		return nil
	})
	return unlessGone(err)
}
