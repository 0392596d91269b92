package poll

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// noticePause is the longest time between two looks at a shop's alerts and inbox.
	noticePause = 2 * time.Second
	// maxOpen bounds the open notices in each part. More wait until some have ended.
	maxOpen = 320
)

// A matter is an alert that is firing, or an item of the inbox.
type matter struct {
	alert *pb.Alert
	run   index.Run
}

func (p *Poller) serveNotices(ctx context.Context, s Source) error {
	for {
		// After a conflict, another watchdog has done the same.
		if err := p.compareNotices(ctx, s); err != nil && !errors.Is(err, kv.ErrConflict) {
			return err
		}
		if !retry.Sleep(ctx, min(noticePause, s.Config.Watchdog.Every.Duration)) {
			return ctx.Err()
		}
	}
}

// compareNotices makes a record of each matter that has opened or ended since the last look. The memory is read
// before the facts are, so they are no older than it.
func (p *Poller) compareNotices(ctx context.Context, s Source) error {
	memory, err := p.loadMemory(ctx, s)
	if err != nil {
		return err
	}
	matters, err := p.openMatters(ctx, s)
	if err != nil {
		return err
	}
	var byPart [partCount][]string
	for _, id := range slices.Sorted(maps.Keys(matters)) {
		byPart[hash(id)%partCount] = append(byPart[hash(id)%partCount], id)
	}
	for i, part := range memory {
		pending := len(part.Outbox)
		p.endNotices(s, part, matters)
		if err := p.openNotices(ctx, s, part, byPart[i], matters); err != nil {
			return err
		}
		if len(part.Outbox) > pending {
			err = part.store(ctx)
		}
		if err != nil {
			return err
		}
		if err := p.flush(ctx, s, part); err != nil {
			return err
		}
	}
	return nil
}

// openMatters lists them by an id that lasts as long as each does.
func (p *Poller) openMatters(ctx context.Context, s Source) (map[string]matter, error) {
	matters, shop := map[string]matter{}, s.Shop.ID()
	add := func(m matter, name string, since time.Time) {
		matters[fmt.Sprintf("%016x", hash(name, fmt.Sprint(since.UnixNano())))] = m
	}
	firing, err := p.Alerts.Firing(ctx)
	for _, a := range firing {
		if a.Shop == shop {
			add(matter{alert: a}, a.Kind+"."+a.About, a.Since.AsTime())
		}
	}
	if err = errors.Join(err, p.Index.CatchUp(ctx)); err != nil {
		return nil, err
	}
	for _, filter := range []index.RunFilter{{State: run.Dead}, {Needs: run.NeedsApproval}, {Needs: run.NeedsChanged}} {
		filter.Shop = shop
		rows, err := p.Index.Runs(ctx, filter)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			switch f, known := flow.Of(s.Config, &pb.Run{Shop: shop, Flow: row.Flow}); {
			case known && f.Source().Platform == config.Notices: // its own failure would start it again
			case row.State == run.Dead:
				add(matter{run: row}, row.ID, row.DiedAt.Time)
			default:
				add(matter{run: row}, row.ID+"."+row.Needs, row.NeedsSince.Time)
			}
		}
	}
	return matters, nil
}

// A notice's id is its matter's, openingMark, and its part's revision then. So a matter that ends and comes back, as a
// changed run does around an approval or a death, is a new notice.
const openingMark = "-"

func matterOf(open *pb.OpenNotice) string {
	id, _, _ := strings.Cut(open.Id, openingMark)
	return id
}

func (p *Poller) endNotices(s Source, part *part, matters map[string]matter) {
	part.Open = slices.DeleteFunc(part.Open, func(open *pb.OpenNotice) bool {
		_, stillOpen := matters[matterOf(open)]
		if !stillOpen {
			resolved := notice.For(s.Config, s.Shop).Resolved(alert.Kind{Name: open.Alert.Kind}, open.Alert, p.Bus.Now())
			part.Outbox = append(part.Outbox, recordOf(open, resolved))
		}
		return !stillOpen
	})
}

func (p *Poller) openNotices(ctx context.Context, s Source, part *part, ids []string, matters map[string]matter) error {
	for _, id := range ids {
		if len(part.Open) >= maxOpen || slices.ContainsFunc(part.Open, func(open *pb.OpenNotice) bool { return matterOf(open) == id }) {
			continue
		}
		open, firing, err := p.describe(ctx, s, matters[id])
		if kv.IgnoreNotFound(err) != nil {
			return err
		} else if open != nil {
			open.Id = fmt.Sprint(id, openingMark, part.revision)
			part.Open, part.Outbox = append(part.Open, open), append(part.Outbox, recordOf(open, firing))
		}
	}
	return nil
}

// describe words a matter. It gives nil for a run that has moved on since the index saw it.
func (p *Poller) describe(ctx context.Context, s Source, m matter) (*pb.OpenNotice, *pb.Notice, error) {
	author := notice.For(s.Config, s.Shop)
	if m.alert != nil {
		firing := author.Firing(alert.Kind{Name: m.alert.Kind}, m.alert)
		return &pb.OpenNotice{Alert: author.Summary(firing, m.alert.Since.AsTime())}, firing, nil
	}
	e, err := p.Ledger.Get(ctx, m.run.ID)
	if err != nil || e.Revision != m.run.Revision {
		return nil, nil, err
	}
	var firing *pb.Notice
	class, since := m.run.Needs, m.run.NeedsSince.Time
	switch {
	case e.State == run.Dead:
		class, since = m.run.Class.Name(), m.run.DiedAt.Time
		firing = author.DeadLetters(alert.Group{First: []*pb.Mention{notice.Mention(s.Config, e.Run)}, Count: 1})
	case class == run.NeedsApproval:
		firing = author.Approval(e.Run, run.OpenApproval(e.Run))
	default:
		firing = author.Changed(e.Run)
	}
	return &pb.OpenNotice{Alert: author.Summary(firing, since), Key: run.ShownKey(e.Run), Class: class}, firing, nil
}

// recordOf has the fields that a `webhook` channel gets, and the matter's own.
func recordOf(open *pb.OpenNotice, n *pb.Notice) string {
	record := map[string]any{"id": open.Id, "kind": n.Kind, "state": n.State, "shop": n.Shop, "message": n.Message, "link": n.Link}
	if open.Class != "" {
		record["key"], record["class"] = open.Key, open.Class
	}
	return expr.Encode(record)
}

// flush publishes the records in a part's outbox. If two watchdogs do, EVENTS stores each once.
func (p *Poller) flush(ctx context.Context, s Source, part *part) error {
	if len(part.Outbox) == 0 {
		return nil
	}
	for _, record := range part.Outbox {
		if _, err := p.Bus.PublishEvent(ctx, s.event([]byte(record), fmt.Sprintf("%016x", hash(record)))); err != nil {
			return err
		}
	}
	part.Outbox = nil
	return part.store(ctx)
}
